#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""compare.py MLX4_RECORD HERMON_RECORD TABLE

Compares what two drivers did to the cards, as hermon-emu recorded it. Within a
workload, each deed of one driver that the other never did is held against the
other's nearest deed of that kind. Each field that differs must be in the table,
and each row of the table must be needed.
"""
import collections
import dataclasses
import fnmatch
import functools
import re
import sys
from collections.abc import Callable

Deed = frozenset[tuple[str, str]]
Record = dict[str, dict[str, set[Deed]]]

# These go on beside the workloads, so all their deeds are compared as one.
BACKGROUND = re.compile(
    r'(send|receive) MLX|command (MAD_IFC|(UN)?MAP_ICM/|.W2.W_EQ)|doorbell|read')
# Commands whose modifier does not change what their mailbox is.
ONE_KIND = ('SW2HW_CQ/',)
START_ORDER = 'order of start-up'


@dataclasses.dataclass(frozen=True, order=True)
class Difference:
    workload: str
    kind: str
    field: str
    mlx4: str
    hermon: str


def read_record(path: str) -> tuple[Record, list[str]]:
    """Also returns the first card's start-up commands, in order of first use."""
    record: Record = collections.defaultdict(lambda: collections.defaultdict(set))
    order: list[str] = []
    workload = 'boot'
    with open(path) as file:
        for line in file:
            card, what, name, *fields = line.split()
            if what == 'mark':
                workload = name
                continue
            kind = f'{what} {name}'
            if name.startswith(ONE_KIND):
                kind = kind.split('/')[0]
            # Whether a number or an address is 0 can be chance, so not even that is compared.
            deed = frozenset(field.partition('=')[::2] for field in fields if '=@' not in field)
            record['background' if BACKGROUND.match(kind) else workload][kind].add(deed)
            if workload == 'probe' and card == '0' and what == 'command' and \
                    'MAD_IFC' not in kind and kind not in order:
                order.append(kind)
    return record, order


def field_differences(workload: str, kind: str, mlx4: Deed, hermon: Deed) -> set[Difference]:
    left, right = dict(mlx4), dict(hermon)
    return {Difference(workload, kind, field, left.get(field, '0'), right.get(field, '0'))
            for field, _ in mlx4 ^ hermon}


def nearest(deed: Deed, others: set[Deed]) -> list[Deed]:
    distances = {other: len({field for field, _ in deed ^ other}) for other in others}
    least = min(distances.values())
    return sorted((other for other in others if distances[other] == least), key=sorted)


def compare_kind(workload: str, kind: str, mlx4: set[Deed], hermon: set[Deed],
                 is_known: Callable[[Difference], bool]) -> set[Difference]:
    if not mlx4 or not hermon:
        return {Difference(workload, kind, 'done', *(('yes', 'no') if mlx4 else ('no', 'yes')))}
    choices = [[(deed, other) for other in nearest(deed, hermon)] for deed in mlx4 - hermon]
    choices += [[(other, deed) for other in nearest(deed, mlx4)] for deed in hermon - mlx4]
    found = set()
    for pairs in choices:
        # Of several that are as near, the true partner is the one that the table explains.
        found |= min((field_differences(workload, kind, *pair) for pair in pairs),
                     key=lambda differences: sum(not is_known(one) for one in differences))
    return found


def compare_order(mlx4: list[str], hermon: list[str]) -> set[Difference]:
    common = [kind for kind in mlx4 if kind in hermon]
    return {Difference('probe', START_ORDER, f'{first.split()[1]},{second.split()[1]}',
                       'so', 'reversed')
            for n, first in enumerate(common) for second in common[n + 1:]
            if hermon.index(first) > hermon.index(second)}


@dataclasses.dataclass
class Row:
    line: int
    patterns: list[str]
    by_chance: bool

    def covers(self, difference: Difference) -> bool:
        return all(any(fnmatch.fnmatchcase(value, choice) for choice in pattern.split(' or '))
                   for value, pattern in zip(dataclasses.astuple(difference), self.patterns))


def read_table(path: str) -> list[Row]:
    """Rows are "WORKLOAD | KIND | FIELD | MLX4 | HERMON"; indented lines after them say why."""
    rows: list[Row] = []
    unexplained = 0
    with open(path) as file:
        for number, line in enumerate(file, 1):
            if line.startswith('\t'):
                unexplained = 0
            elif line.strip() and not line.startswith('#'):
                cells = [cell.strip() for cell in line.removeprefix('~').split('|')]
                rows.append(Row(number, cells, line.startswith('~')))
                unexplained = unexplained or number
                if len(rows[-1].patterns) != 5:
                    sys.exit(f'{path}:{number}: a row has five cells')
            elif unexplained:
                break
    if unexplained:
        sys.exit(f'{path}:{unexplained}: no reason follows')
    return rows


def report(passed: bool, name: str, details: list[str]) -> bool:
    print(f'{"ok" if passed else "not ok"} - parity: {name}')
    for detail in details:
        print('#  ', detail)
    return passed


def main(mlx4_path: str, hermon_path: str, table: str) -> int:
    rows = read_table(table)
    mlx4, mlx4_order = read_record(mlx4_path)
    hermon, hermon_order = read_record(hermon_path)
    workloads = sorted(mlx4.keys() & hermon.keys())

    @functools.cache
    def is_known(difference: Difference) -> bool:
        return any(row.covers(difference) for row in rows)

    found = compare_order(mlx4_order, hermon_order)
    for workload in workloads:
        for kind in mlx4[workload].keys() | hermon[workload].keys():
            found |= compare_kind(workload, kind, mlx4[workload][kind], hermon[workload][kind],
                                  is_known)

    deeds = sum(len(seen) for workload in workloads for seen in hermon[workload].values())
    print(f'# {len(workloads)} workloads, {deeds} distinct deeds of ib_hermon, '
          f'{len(found)} differences, {len(rows)} rows in the table')
    missing = sorted(mlx4.keys() - hermon.keys())
    unknown = [' | '.join(dataclasses.astuple(difference)) for difference in sorted(found)
               if not is_known(difference)]
    stale = [f'{table}:{row.line}' for row in rows
             if not row.by_chance and not any(map(row.covers, found))]
    return not all([
        report(not missing and 'unload' in workloads,
               'ib_hermon has done every workload that mlx4 has', missing),
        report(not unknown, 'every difference stands in the table', unknown),
        report(not stale, 'every row of the table is needed', stale),
    ])


if __name__ == '__main__':
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
