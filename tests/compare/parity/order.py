# SPDX-License-Identifier: GPL-2.0-only
"""Compares how often operations are done, and in what order, where a workload decides that."""
import collections
import itertools
import re
from collections.abc import Iterator

from bits import text
from ignored import BACKGROUND, QUERY, UNEVEN, kind_of
from record import RESET, Operation, Record
from table import Difference

# These workloads start or stop a card.
LIFE = re.compile(r'life/')
# These operations leave the card as it is. A query's field "stage" says when it comes.
HARMLESS = re.compile(rf'{QUERY}|config')
# ICM and EQs are made and freed on demand. Only the first making and the last freeing are compared.
ON_DEMAND = {'last': ('command MAP_ICM/0', 'command SW2HW_EQ/0'),
             'first': ('command UNMAP_ICM/0', 'command HW2SW_EQ/1')}
# A CQ's doorbells are not counted: a consumer arms a CQ whenever it finds it empty.
SEND_DOORBELLS = ('doorbell send', 'doorbell blueflame')
SEMAPHORES = ('read 0x8069c', 'read 0xf03fc')


def by_workload(record: Record) -> dict[tuple[str, int], list[Operation]]:
    """The operations that change a card, by workload and card. Doorbells for MADs are left out."""
    ops = collections.defaultdict(list)
    special_qps = set()
    for op in record.ops:
        if op.kind == 'command RST2INIT_QP/MLX':
            special_qps.add(op['number'])
        for_mad = op.kind == 'doorbell send' and op['qpn'] in special_qps
        # However the drivers restart a card, they must reset it equally often.
        uneven = UNEVEN.match(op.workload) and not (op.workload.endswith('recovery')
                                                    and op.kind == 'write 0xf0010')
        if not (for_mad or uneven or HARMLESS.match(op.kind)):
            ops[op.workload, op.card].append(op)
    return ops


def counted(ops: list[Operation]) -> list[str]:
    return [kind_of(op) for op in ops
            if op.kind in SEND_DOORBELLS or not BACKGROUND.match(op.kind)]


def compare_counts(workload: str, mlx4: list[Operation],
                   hermon: list[Operation]) -> Iterator[Difference]:
    left, right = collections.Counter(counted(mlx4)), collections.Counter(counted(hermon))
    for kind in left.keys() | right.keys():
        if left[kind] != right[kind]:
            yield Difference(workload, kind, 'count', text(left[kind]), text(right[kind]))


def compare_sequence(workload: str, mlx4: list[Operation],
                     hermon: list[Operation]) -> Iterator[Difference]:
    """The commands that both drivers give equally often must come in the very same order."""
    left, right = counted(mlx4), counted(hermon)
    even = {kind for kind in set(left)
            if kind.startswith('command') and left.count(kind) == right.count(kind)}
    for theirs, ours in zip((kind for kind in left if kind in even),
                            (kind for kind in right if kind in even)):
        if theirs != ours:
            yield Difference(workload, theirs, f'order, against {ours}', 'before', 'after')
            return


def halves(ops: list[Operation]) -> tuple[list[str], list[str]]:
    """What stops a card, up to the last reset, and what starts it from there."""
    kinds = [kind_of(op) for op in ops
             if op.command or op.kind in SEMAPHORES or not BACKGROUND.match(op.kind)]
    start = len(kinds) - kinds[::-1].index(RESET) if RESET in kinds else len(kinds)
    return kinds[:start], kinds[start:]


def places(kinds: list[str], use: str) -> dict[str, int]:
    """Where each kind has its "first" or its "last" use."""
    numbered = list(enumerate(kinds))
    return {kind: at for at, kind in (reversed(numbered) if use == 'first' else numbered)
            if kind not in ON_DEMAND[use]}


def compare_uses(workload: str, mlx4: list[Operation],
                 hermon: list[Operation]) -> Iterator[Difference]:
    """Any two kinds must have their first uses in the same order, and their last uses too."""
    for left, right in zip(halves(mlx4), halves(hermon)):
        for use in 'first', 'last':
            theirs, ours = places(left, use), places(right, use)
            common = sorted(theirs.keys() & ours.keys(), key=theirs.__getitem__)
            for early, late in itertools.combinations(common, 2):
                if ours[early] > ours[late]:
                    yield Difference(workload, early, f'{use} use, against {late}',
                                     'before', 'after')


def compare_order(mlx4: Record, hermon: Record) -> set[Difference]:
    left, right = by_workload(mlx4), by_workload(hermon)
    found: set[Difference] = set()
    for workload, card in left.keys() | right.keys():
        pair = workload, left[workload, card], right[workload, card]
        found.update(compare_counts(*pair))
        found.update(compare_uses(*pair) if LIFE.match(workload) else compare_sequence(*pair))
    return found
