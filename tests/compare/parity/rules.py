# SPDX-License-Identifier: GPL-2.0-only
"""Rules that one record must obey, where timing decides how often and when a thing is done.

mlx4's record is held to them too. That shows that a rule asks no more than mlx4 does.
"""
import collections
from collections.abc import Iterator

from record import RESET, Deed, Record

Queue = tuple[str, int]

GIVES = {'SW2HW_EQ': 'EQ', 'SW2HW_CQ': 'CQ', 'SW2HW_SRQ': 'SRQ', 'RST2INIT_QP': 'QP'}
TAKES_BACK = {'HW2SW_EQ': 'EQ', 'HW2SW_CQ': 'CQ', 'HW2SW_SRQ': 'SRQ', '2RST_QP': 'QP'}
# The fields of each kind of context that name another queue.
USES = {'EQ': {}, 'CQ': {'eqn': 'EQ'}, 'SRQ': {'cqn': 'CQ'},
        'QP': {'send_cqn': 'CQ', 'recv_cqn': 'CQ', 'srqn': 'SRQ'}}

Breach = tuple[Deed, str]


def name(queue: Queue) -> str:
    return f'{queue[0]} {queue[1]:#x}'


def queues_go_after_their_users(deeds: list[Deed]) -> Iterator[Breach]:
    live: dict[Queue, set[Queue]] = {}
    for deed in deeds:
        if deed.kind == RESET:
            live.clear()
        elif deed.command in GIVES:
            kind = GIVES[deed.command]
            live[kind, deed['number']] = {(used, deed[field]) for field, used in USES[kind].items()}
        elif deed.command in TAKES_BACK:
            queue = TAKES_BACK[deed.command], deed['number']
            live.pop(queue, None)
            for user, used in live.items():
                if queue in used:
                    yield deed, f'{name(queue)} is taken back before {name(user)}, which uses it'
        elif deed.command == 'CLOSE_HCA':
            for queue in live:
                yield deed, f'CLOSE_HCA comes before {name(queue)} is taken back'


def only_live_eqs_are_rung(deeds: list[Deed]) -> Iterator[Breach]:
    live: set[int] = set()
    for deed in deeds:
        if deed.kind == 'doorbell eq':
            if deed['eqn'] not in live:
                yield deed, f'EQ {deed["eqn"]:#x} is rung while the card does not have it'
        elif deed.kind == RESET:
            live.clear()
        elif deed.command == 'SW2HW_EQ':
            live.add(deed['number'])
        elif deed.command == 'HW2SW_EQ':
            live.discard(deed['number'])


def interrupts_are_answered(deeds: list[Deed], workloads: list[str]) -> Iterator[Breach]:
    """After an interrupt, each EQ of its vector is armed again, and INTx is cleared.

    Several interrupts may get one answer, since the host merges them. A mark may fall between an
    interrupt and its handler, so the answer is late only after the next workload has ended too.
    """
    turn = {workload: n for n, workload in enumerate(workloads)}
    vectors: dict[int, int] = {}
    owed: dict[str, Deed] = {}
    clear = 'INTx is not cleared'
    workload = ''

    def arming(eqn: int) -> str:
        return f'EQ {eqn:#x} is not armed again'

    def overdue(now: int) -> Iterator[Breach]:
        for answer, interrupt in list(owed.items()):
            if now > turn[interrupt.workload] + 1:
                yield owed.pop(answer), f'{answer} after this interrupt'

    for deed in deeds:
        if deed.workload != workload:
            workload = deed.workload
            yield from overdue(turn[workload])
        if deed.kind.startswith('interrupt'):
            intx = deed.kind == 'interrupt intx'
            eqs = [eqn for eqn, vector in vectors.items() if intx or vector == deed['vector']]
            for answer in [*map(arming, eqs), *[clear] * intx]:
                owed.setdefault(answer, deed)
        elif deed.kind == 'doorbell eq' and deed['arm']:
            owed.pop(arming(deed['eqn']), None)
        elif deed.kind == 'write clear':
            owed.pop(clear, None)
        elif deed.command == 'SW2HW_EQ':
            vectors[deed['number']] = deed['vector']
        elif deed.command == 'HW2SW_EQ':
            vectors.pop(deed['number'], None)
            owed.pop(arming(deed['number']), None)
        elif deed.kind == RESET:
            vectors.clear()
            owed.clear()
    yield from overdue(len(workloads) + 1)


def broken_rules(record: Record) -> list[str]:
    cards = collections.defaultdict(list)
    for deed in record.deeds:
        cards[deed.card].append(deed)
    return [f'{record.path}:{deed.line}: in {deed.workload}, {text}'
            for deeds in cards.values()
            for deed, text in (*queues_go_after_their_users(deeds), *only_live_eqs_are_rung(deeds),
                               *interrupts_are_answered(deeds, record.workloads))]
