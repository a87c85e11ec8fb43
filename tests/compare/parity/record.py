# SPDX-License-Identifier: GPL-2.0-only
"""Reads a record that hermon-emu has written. Documentation/emulator.rst has its format."""
import dataclasses
import functools
from pathlib import Path

Fields = frozenset[tuple[str, int]]

RESET = 'write 0xf0010'
# The state in which firmware is left by each operation that changes it. The numbers become the
# field "stage" of every command: 0 after a reset, 1 after RUN_FW and 2 after INIT_HCA.
STAGE_AFTER = {RESET: 0, 'command RUN_FW/0': 1, 'command INIT_HCA/0': 2,
               'command CLOSE_HCA/0': 1, 'command UNMAP_FA/0': 0}


@dataclasses.dataclass(slots=True)
class Operation:
    """One line of a record."""
    line: int
    workload: str
    card: int
    kind: str                   # such as "command INIT2RTR_QP/RC" or "doorbell eq"
    stage: int
    words: str

    @property
    def command(self) -> str:
        """The name of a command without its variant, and empty for other operations."""
        what, name = self.kind.split()
        return name.partition('/')[0] if what == 'command' else ''

    def __getitem__(self, field: str) -> int:
        """The record leaves out a field that is zero."""
        value = self.words.partition(f' {field}=')[2].partition(' ')[0]
        return int(value.lstrip('@') or '0', 16)

    def bits(self) -> Fields:
        """The fields that two drivers have no reason to choose differently."""
        return parse_fields(tuple(word for word in self.words.split() if '@' not in word))


@functools.cache
def parse_fields(words: tuple[str, ...]) -> Fields:
    return frozenset((name, int(value, 16)) for name, value in (word.split('=') for word in words))


@dataclasses.dataclass
class Record:
    path: Path
    workloads: list[str]        # in the order in which they were marked
    ops: list[Operation]


def read_record(path: Path) -> Record:
    record = Record(path, ['boot'], [])
    stages: dict[int, int] = {}
    with path.open() as file:
        for number, line in enumerate(file, 1):
            try:
                card, what, name, *rest = line.rstrip().split(' ', 3)
                if what == 'mark':
                    record.workloads.append(name)
                    continue
                op = Operation(number, record.workloads[-1], int(card), f'{what} {name}',
                               stages.get(int(card), 0), ' ' + ''.join(rest))
            except ValueError:
                raise ValueError(f'{path}:{number}: this is not a line of a record') from None
            stages[op.card] = STAGE_AFTER.get(op.kind, op.stage)
            record.ops.append(op)
    return record
