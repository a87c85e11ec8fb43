# SPDX-License-Identifier: GPL-2.0-only
"""Rules that one record must obey, where timing decides how often and when a thing is done.

mlx4's record must obey them too. That shows that a rule asks no more than mlx4 does.
"""
import collections
from collections.abc import Iterator

from record import RESET, Operation, Record

Queue = tuple[str, int]

GIVES = {'SW2HW_EQ': 'EQ', 'SW2HW_CQ': 'CQ', 'SW2HW_SRQ': 'SRQ', 'RST2INIT_QP': 'QP'}
TAKES_BACK = {'HW2SW_EQ': 'EQ', 'HW2SW_CQ': 'CQ', 'HW2SW_SRQ': 'SRQ', '2RST_QP': 'QP'}
# The fields of each kind of context that name another queue.
USES = {'EQ': {}, 'CQ': {'eqn': 'EQ'}, 'SRQ': {'cqn': 'CQ'},
        'QP': {'send_cqn': 'CQ', 'recv_cqn': 'CQ', 'srqn': 'SRQ'}}

Breach = tuple[Operation, str]


def name(queue: Queue) -> str:
    return f'{queue[0]} {queue[1]:#x}'


def queues_go_after_their_users(ops: list[Operation]) -> Iterator[Breach]:
    live: dict[Queue, set[Queue]] = {}
    for op in ops:
        if op.kind == RESET:
            live.clear()
        elif op.command in GIVES:
            kind = GIVES[op.command]
            live[kind, op['number']] = {(used, op[field]) for field, used in USES[kind].items()}
        elif op.command in TAKES_BACK:
            queue = TAKES_BACK[op.command], op['number']
            live.pop(queue, None)
            for user, used in live.items():
                if queue in used:
                    yield op, f'{name(queue)} is taken back before {name(user)}, which uses it'
        elif op.command == 'CLOSE_HCA':
            for queue in live:
                yield op, f'CLOSE_HCA comes before {name(queue)} is taken back'


def only_live_eqs_are_rung(ops: list[Operation]) -> Iterator[Breach]:
    live: set[int] = set()
    for op in ops:
        if op.kind == 'doorbell eq':
            if op['eqn'] not in live:
                yield op, f'EQ {op["eqn"]:#x} is rung while the card does not have it'
        elif op.kind == RESET:
            live.clear()
        elif op.command == 'SW2HW_EQ':
            live.add(op['number'])
        elif op.command == 'HW2SW_EQ':
            live.discard(op['number'])


def interrupts_are_answered(ops: list[Operation], workloads: list[str]) -> Iterator[Breach]:
    """After an interrupt, each EQ of its vector is armed again, and INTx is cleared.

    Several interrupts may get one answer, since the host merges them. A mark may fall between an
    interrupt and its handler, so the answer is late only after the next workload has ended too.
    """
    turn = {workload: n for n, workload in enumerate(workloads)}
    vectors: dict[int, int] = {}
    owed: dict[str, Operation] = {}
    clear = 'INTx is not cleared'
    workload = ''

    def arming(eqn: int) -> str:
        return f'EQ {eqn:#x} is not armed again'

    def overdue(now: int) -> Iterator[Breach]:
        for answer, interrupt in list(owed.items()):
            if now > turn[interrupt.workload] + 1:
                yield owed.pop(answer), f'{answer} after this interrupt'

    for op in ops:
        if op.workload != workload:
            workload = op.workload
            yield from overdue(turn[workload])
        if op.kind.startswith('interrupt'):
            intx = op.kind == 'interrupt intx'
            eqs = [eqn for eqn, vector in vectors.items() if intx or vector == op['vector']]
            for answer in [*map(arming, eqs), *[clear] * intx]:
                owed.setdefault(answer, op)
        elif op.kind == 'doorbell eq' and op['arm']:
            owed.pop(arming(op['eqn']), None)
        elif op.kind == 'write clear':
            owed.pop(clear, None)
        elif op.command == 'SW2HW_EQ':
            vectors[op['number']] = op['vector']
        elif op.command == 'HW2SW_EQ':
            vectors.pop(op['number'], None)
            owed.pop(arming(op['number']), None)
        elif op.kind == RESET:
            vectors.clear()
            owed.clear()
    yield from overdue(len(workloads) + 1)


def broken_rules(record: Record) -> list[str]:
    cards = collections.defaultdict(list)
    for op in record.ops:
        cards[op.card].append(op)
    return [f'{record.path}:{op.line}: in {op.workload}, {text}'
            for ops in cards.values()
            for op, text in (*queues_go_after_their_users(ops), *only_live_eqs_are_rung(ops),
                             *interrupts_are_answered(ops, record.workloads))]
