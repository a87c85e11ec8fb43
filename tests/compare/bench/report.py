#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""report.py DIRECTORY JSON: makes a table of what the guests of "make bench" have measured.

A goal that is missed is marked. Only a figure that is missing fails the run.
"""
import json
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import Callable, Iterator

# For each of these, the case with the worst ratio to mlx4 must meet the goal.
FAST_PATH_GOALS = {'post_send': .6, 'post_recv': .75, 'poll_cq': .6, 'irq_to_handler': .8,
                   'arm_cq': 1.}
ETHERNET_GOALS = {'eth_tx': .75, 'eth_rx': .9, 'xdp_drop': .85, 'xdp_tx': .8, 'xsk_rx': .6}
ROCE_GOALS = {'roce_post_send': .6, 'roce_poll_cq': .6}
COUNTER_COMMANDS = 'DUMP_ETH_STATS', 'QUERY_IF_STAT'
MIB = 1 << 20
GIB = 1 << 30
# ib_hermon's health poll and mlx4's both read this, whatever the load.
ERROR_BUFFER = '0x1f020'


def read_record(path: Path) -> dict[str, list[list[str]]]:
    """The operations of card 0, as lists of words, by the mark that they follow."""
    ops: dict[str, list[list[str]]] = defaultdict(list)
    mark = 'rest'
    with path.open() as record:
        for line in record:
            if line.startswith('- mark '):
                mark = line.split()[2]
            elif mark != 'rest' and line.startswith('0 '):
                ops[mark].append(line.split()[1:])
    return ops


def field(op: list[str], name: str) -> int:
    return next((int(word.split('=')[1].lstrip('@'), 16) for word in op
                 if word.startswith(name + '=')), 0)


class Driver:
    """All that was measured of one driver."""

    def __init__(self, directory: Path, name: str) -> None:
        lines = [line.split() for path in sorted(directory.glob(f'{name}.*.figures'))
                 for line in path.read_text().splitlines()]
        self.figures = {words[0]: [int(word) for word in words[1:]] for words in lines}
        self.ops = read_record(directory / f'{name}.record')
        self.probe = read_record(directory / 'probe-16.record')[f'probe/{name}']
        self.steering = read_record(directory / f'{name}.roce.record')['steering']
        self.ethernet = {mark.split('/')[1]: [op[1] for op in ops if op[0] == 'command']
                         for mark, ops in read_record(directory / 'ethernet.record').items()
                         if mark.startswith(f'{name}/')}

    def names(self, prefix: str) -> list[str]:
        return [name for name in self.figures if name.startswith(prefix)]

    def column(self, prefix: str, index: int) -> list[int]:
        return [self.figures[name][index] for name in self.names(prefix)]

    def each(self, name: str, index: int = 0) -> float:
        """A total, over the count that ends its line."""
        return self.figures[name][index] / self.figures[name][-1]

    def commands_per(self, case: str, command: str) -> float:
        """From the first such command to the last, so that setting up is left out."""
        names = [op[1] for op in self.ops[f'instructions/{case}'] if op[0] == 'command']
        places = [at for at, name in enumerate(names) if name.startswith(command)][10:-10]
        return (places[-1] - places[0]) / (len(places) - 1)

    def accesses(self, case: str, kinds: str) -> float:
        """From one request to the next, of 400 that were posted singly.

        The median leaves out the few that a MAD has fallen among.
        """
        ops = [' '.join(op[:2]) for op in self.ops[f'instructions/{case}']]
        sends = [at for at, op in enumerate(ops) if op.startswith('send ')][50:451]
        return median(sum(bool(re.fullmatch(kinds, op)) and ERROR_BUFFER not in op
                          for op in ops[start:end]) for start, end in pairwise(sends))

    def mtts_for_gib(self) -> float:
        return next(GIB >> field(op, 'page_shift') for op in self.ops['register/huge']
                    if op[1].startswith('SW2HW_MPT') and field(op, 'length') == GIB)

    def ifup_commands(self) -> int:
        """mlx4_en reads its counters by the clock, which would count the time and not the work."""
        return sum(not name.startswith(COUNTER_COMMANDS) for name in self.ethernet['ifup'])

    def steering_table_size(self) -> int:
        """Firmware owns the table, so a driver must give it memory for every entry."""
        op = next(op for op in self.steering if 'INIT_HCA' in op[1])
        return 1 << field(op, 'log_rule_size') + field(op, 'log_rules')

    def icm_size(self) -> int:
        return next(field(op, 'in_param') for op in self.probe if 'SET_ICM_SIZE' in op[1])


@dataclass
class Row:
    key: str
    unit: str
    hermon: float
    mlx4: float
    goal: float | None = 1.0
    remark: str = ''

    def ratio(self) -> float:
        return self.hermon / self.mlx4 if self.mlx4 else float('inf') if self.hermon else 1.0

    def __str__(self) -> str:
        ratio = f'{self.ratio():.2f}' if self.mlx4 else '-'
        goal = f'{self.goal:.2f}' if self.goal else ''
        missed = ' MISSED' if self.goal and round(self.ratio(), 3) > self.goal else ''
        return (f'{self.key:38}{self.hermon:12.{places(self.hermon)}f}'
                f'{self.mlx4:12.{places(self.mlx4)}f}{ratio:>7}{goal:>6}  {self.unit}{missed}'
                f'{self.remark}')


def places(value: float) -> int:
    return 0 if value >= 1000 else 1 if value >= 10 else 3


def rows(ours: Driver, theirs: Driver) -> Iterator[Row]:
    def row(key: str, unit: str, get: Callable[[Driver], float], goal: float | None = 1.0) -> Row:
        return Row(key, unit, get(ours), get(theirs), goal)

    def instructions(prefix: str, goal: float) -> list[Row]:
        return [Row(name.split('/', 1)[1], 'instructions', ours.each(name), theirs.each(name), goal)
                for name in ours.names(f'instructions/{prefix}')]

    def firmware_mib(driver: Driver) -> float:
        return (ours.figures['fw_pages'][0] * 4096 + driver.icm_size() / 512) / MIB

    details = []
    for key, goal in (FAST_PATH_GOALS | ETHERNET_GOALS | ROCE_GOALS).items():
        parts = instructions(key, goal)
        worst = max(parts, key=Row.ratio)
        yield Row(key, worst.unit, worst.hermon, worst.mlx4, goal, f' ({worst.key})')
        details += parts if len(parts) > 1 else []
    yield row('nvme_io', 'instructions', lambda d: min(map(d.each, d.names('nvme_io'))))
    yield row('roce_nvme_io', 'instructions',
              lambda d: min(map(d.each, d.names('roce_nvme_io'))), .97)
    yield row('steering_memory', 'MiB', lambda d: d.steering_table_size() / MIB, .05)
    yield row('probe_memory', 'MiB', lambda d: d.figures['memory/16'][0] / 1024, .13)
    yield row('probe_commands', 'commands', lambda d: sum(x[0] == 'command' for x in d.probe), .2)
    for key, card in ('recovery_time', 'cx3pro'), ('recovery_time/cx2', 'cx2'):
        yield row(key, 's', lambda d: mean(d.column(f'recovery/{card}/', 1)) / 1000, .4)
    yield row('outage', 's (0: it never ended)', lambda d: d.figures['outage'][0] / 1000, None)
    yield row('outage/port_is_active', 's', lambda d: d.figures['outage'][1] / 1000, None)
    yield row('eth_tcp', 'instructions', lambda d: min(map(d.each, d.names('eth_tcp'))))
    for key, most in ('eth_memory_down', .05), ('eth_memory_up', .55), ('eth_memory_up/9000', 1):
        yield row(key, 'MiB', lambda d: d.figures[key][0] / 1024, most)
    yield row('eth_ifup_commands', 'commands', Driver.ifup_commands, .7)
    yield row('eth_idle_commands', 'commands a second',
              lambda d: len(d.ethernet.get('idle', [])) / d.figures['eth_idle_seconds'][0], .001)

    yield from details
    yield from instructions('poll_among', 1)
    for key in FAST_PATH_GOALS:
        yield row(f'fences/{key}', 'fences',
                  lambda d: max(d.each(name, 1) for name in d.names(f'fences/{key}')))
    yield row('writes/request', 'register writes',
              lambda d: d.accesses('post_send', '(write|doorbell) .*'))
    yield row('writes/interrupt', 'register writes',
              lambda d: d.accesses('interrupt', 'write .*|doorbell (eq|cq)'))
    for name in ours.names('instructions/irq_to_handler'):
        case = name.split('/')[2]
        if case != 'kernel_cq':
            yield row(f'writes/interrupt/{case}', 'register writes',
                      lambda d: d.accesses(f'irq_to_handler/{case}/1', 'write .*|doorbell (eq|cq)'))
    yield row('reads/request', 'register reads', lambda d: d.accesses('post_send', 'read .*'))
    yield row('reads/interrupt', 'register reads', lambda d: d.accesses('interrupt', 'read .*'))
    for kind, command in ('qp', 'RST2INIT'), ('cq', 'SW2HW_CQ'), ('mr', 'SW2HW_MPT'):
        yield row(f'commands/{kind}', 'commands',
                  lambda d: d.commands_per(f'{kind}_lives', command))
    for key in 'destroy_cq', 'destroy_qp':
        yield row(key, 'instructions', lambda d: d.figures[key][0])
    # The division drops the few waits that closing the device adds.
    yield row('destroy_cq/waits_with_16_cpus', 'synchronize_irq() calls',
              lambda d: int(d.each('destroy_cq_waits')))
    yield row('large_cq/host', 'instructions', lambda d: d.figures['large_cq'][0])
    for card in 'cx3pro', 'cx2':
        yield row(f'large_cq/firmware/{card}', 'ms',
                  lambda d: d.figures[f'large_cq/{card}'][1] / 1e6, None)
    yield row('mtts_for_1_gib', 'entries', Driver.mtts_for_gib)
    for pages in 'small', 'huge':
        yield row(f'register_1_gib/{pages}_pages', 'instructions',
                  lambda d: d.figures[f'register/{pages}'][0])
    yield row('module_size', 'KiB', lambda d: d.figures['module_size'][0] / 1024)
    for cpus in 2, 16, 64:
        yield row(f'memory/{cpus}_cpus', 'MiB', lambda d: d.figures[f'memory/{cpus}'][0] / 1024)
    yield row('memory/firmware_demands', 'MiB', firmware_mib, None)
    yield row('memory/beyond_firmware', 'MiB',
              lambda d: d.figures['memory/16'][0] / 1024 - firmware_mib(d))
    yield row('detection_time/worst', 's', lambda d: max(d.column('recovery', 0)) / 1000)

    for name in ours.names('speed'):
        yield row(name, 'MiB/s', lambda d: d.figures[name][0] / 1024, None)
    yield row('emulator_idle', '% of a core', lambda d: d.each('emulator_idle') / 1e4, None)


def lab_rows(directory: Path, figures: dict[str, list[int]]) -> Iterator[tuple[Row, str]]:
    """Each row comes with the name of what it is compared with, which is not mlx4."""
    lines = [line.split() for line in (directory / 'lab.figures').read_text().splitlines()]
    starts = [[int(word) / 1000 for word in line[1:]] for line in lines if line[0] == 'lab_start']
    now, then = map(min, zip(*starts))
    yield Row('lab_start', 's', now, then, .6), 'release_1.0'
    busy, elapsed = next(map(int, line[1:]) for line in lines if line[0] == 'idle_host')
    yield Row('idle_host', '% of a core', 100 * busy / elapsed, 100, None), 'busy_core'
    yield Row('fat_tree', 's', figures['fat_tree/emulator'][0] / 1000,
              figures['fat_tree/ibsim'][0] / 1000), 'ibsim'
    for nodes in 2268, 6480:
        for index, key, unit in (0, 'time', 'us a node'), (1, 'memory', 'KiB a node'):
            yield Row(f'fabric_{key}/{nodes}', unit, figures[f'fabric_cost/{nodes}'][index] / nodes,
                      figures['fabric_cost/648'][index] / 648, None), '648_nodes'


def main(directory: Path, output: Path) -> None:
    ours = Driver(directory, 'hermon')
    table = [(row, 'mlx4') for row in rows(ours, Driver(directory, 'mlx4'))]
    table += lab_rows(directory, ours.figures)
    print(f'# {"":38}{"ib_hermon":>12}{"mlx4":>12}{"ratio":>7}{"goal":>6}')
    for row, rival in table:
        print('#', f'{row}' if rival == 'mlx4' else f'{row} (beside {rival})')
    output.write_text(json.dumps({
        row.key: {'hermon': round(row.hermon, 3), rival: round(row.mlx4, 3), 'unit': row.unit}
        for row, rival in table}, indent=1) + '\n')
    print(f'ok - bench: every figure is in {output}')
    print('1..1')


if __name__ == '__main__':
    main(Path(sys.argv[1]), Path(sys.argv[2]))
