# SPDX-License-Identifier: GPL-2.0-only
"""The table of differences that are allowed. Its format is described at the top of that file."""
import dataclasses
import fnmatch
import re
from pathlib import Path

NUMBER = r'(?:0|0x[0-9a-f]+)'
# ib_hermon's cell has no wildcards, so that a row cannot allow more than it says.
OUR_VALUE = re.compile(rf'{NUMBER}(\.\.{NUMBER})?|\^{NUMBER}|yes|no|after')
FUNCTION = r'[A-Za-z_]\w*\(\)'
PROOF = re.compile(rf'(mlx4|iPXE|illumos) {FUNCTION}')


@dataclasses.dataclass(frozen=True, order=True)
class Difference:
    workload: str
    kind: str
    field: str
    mlx4: str
    hermon: str

    def __str__(self) -> str:
        return ' | '.join(dataclasses.astuple(self))


def matches(cell: str, text: str) -> bool:
    return any(fnmatch.fnmatchcase(text, choice) for choice in cell.split(' or '))


def allows(choice: str, mlx4: str, hermon: str) -> bool:
    """Whether one choice of ib_hermon's cell allows that pair of values."""
    if not re.fullmatch(NUMBER, hermon) or choice[0] not in '0^':
        return choice == hermon
    if choice.startswith('^'):
        return bool(re.fullmatch(NUMBER, mlx4)) and \
            int(mlx4, 16) ^ int(hermon, 16) == int(choice[1:], 16)
    least, _, most = choice.partition('..')
    return int(least, 16) <= int(hermon, 16) <= int(most or least, 16)


@dataclasses.dataclass(frozen=True)
class Row:
    place: str
    workload: str
    kind: str
    field: str
    mlx4: str
    hermon: str

    def covers(self, it: Difference) -> bool:
        return (matches(self.kind, it.kind) and matches(self.field, it.field) and
                matches(self.workload, it.workload) and matches(self.mlx4, it.mlx4) and
                any(allows(choice, it.mlx4, it.hermon) for choice in self.hermon.split(' or ')))


def parse_row(place: str, line: str) -> Row:
    cells = [cell.strip() for cell in line.split('|')]
    if len(cells) not in (5, 6) or not all(cells[:5]):
        raise ValueError(f'{place}: a row has six cells')
    if len(cells) == 5 or not all(map(PROOF.fullmatch, cells[5].split(', '))):
        raise ValueError(f'{place}: the last cell must name a function of mlx4, iPXE or illumos '
                         'that does as ib_hermon does, such as "iPXE hermon_start()"')
    if not all(map(OUR_VALUE.fullmatch, cells[4].split(' or '))):
        raise ValueError(f"{place}: ib_hermon's cell must be a value, a range or ^BITS")
    return Row(place, *cells[:5])


def read_table(path: Path) -> list[Row]:
    rows: list[Row] = []
    unexplained = ''
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.startswith('\t'):
            unexplained = ''
        elif line.strip() and not line.startswith('#'):
            rows.append(parse_row(f'{path}:{number}', line))
            unexplained = unexplained or rows[-1].place
        elif unexplained:
            break
    if unexplained:
        raise ValueError(f'{unexplained}: no reason follows')
    return rows
