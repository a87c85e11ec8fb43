#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""compare.py TABLE MACHINE...

Compares what two drivers did to the cards of each machine, as hermon-emu recorded it in
MACHINE.mlx4 and MACHINE.hermon. Documentation/parity.rst describes the method.
"""
import collections
import functools
import sys
from pathlib import Path

from bits import compare_bits
from order import compare_order
from record import Record, read_record
from rules import broken_rules
from sizes import compare_sizes
from table import Difference, read_table

LAST_MARK = 'end'
MOST_DETAILS = 200


def unmatched_workloads(mlx4: Record, hermon: Record) -> list[str]:
    problems = []
    for one, other in (mlx4, hermon), (hermon, mlx4):
        extra = collections.Counter(one.workloads) - collections.Counter(other.workloads)
        problems += [f'only {one.path} has the workload {workload}' for workload in extra]
        if one.workloads[-1] != LAST_MARK:
            problems.append(f'{one.path} stops in {one.workloads[-1]}, before the end')
    return problems


def report(name: str, problems: list[str]) -> bool:
    print(f'{"not ok" if problems else "ok"} - parity: {name}')
    for problem in problems[:MOST_DETAILS]:
        print('#  ', problem)
    if problems[MOST_DETAILS:]:
        print(f'#   and {len(problems) - MOST_DETAILS} more')
    return not problems


def main(table: str, *machines: str) -> bool:
    rows = read_table(Path(table))

    @functools.cache
    def is_known(difference: Difference) -> bool:
        return any(row.covers(difference) for row in rows)

    verdicts = []
    seen: set[Difference] = set()
    for machine in map(Path, machines):
        mlx4, hermon = (read_record(Path(f'{machine}.{driver}')) for driver in ('mlx4', 'hermon'))
        found, sizes_as_mlx4 = compare_sizes(mlx4, hermon)
        found |= compare_bits(mlx4, hermon, is_known)
        # What one driver never does in a workload needs no second row for its count.
        undone = {(it.workload, it.kind) for it in found if it.field == 'done'}
        found |= {it for it in compare_order(mlx4, hermon) if (it.workload, it.kind) not in undone}
        # What comes before the first mark only prepares for the workloads.
        found = {it for it in found if it.workload != 'boot'}
        # A row for a size is needed even in a run where mlx4 happens to choose that size too.
        seen |= found | sizes_as_mlx4
        print(f'# {machine.name}: {len(set(hermon.workloads))} workloads, {len(mlx4.ops)} lines '
              f"in mlx4's record and {len(hermon.ops)} in ib_hermon's")
        verdicts += [
            report(f'{machine.name}: both drivers have done the same workloads',
                   unmatched_workloads(mlx4, hermon)),
            report(f'{machine.name}: mlx4 obeys the rules', broken_rules(mlx4)),
            report(f'{machine.name}: ib_hermon obeys the rules', broken_rules(hermon)),
            report(f'{machine.name}: every difference stands in the table',
                   [str(it) for it in sorted(found) if not is_known(it)]),
        ]
    verdicts.append(report(f"each of the table's {len(rows)} rows is needed",
                           [row.place for row in rows if not any(map(row.covers, seen))]))
    print(f'1..{len(verdicts)}')
    return all(verdicts)


if __name__ == '__main__':
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        sys.exit(not main(*sys.argv[1:]))
    except (OSError, ValueError) as error:
        sys.exit(f'compare.py: {error}')
