# SPDX-License-Identifier: GPL-2.0-only
"""What the comparison leaves out, because timing or other software decides it."""
import re

from record import Fields, Operation

# Timing, or the state of the tables, decides in which workload these operations fall.
BACKGROUND = re.compile(r'(send|receive) MLX|command (MAD_IFC|(UN)?MAP_ICM/|.W2.W_EQ)|doorbell|'
                        r'read|write clear|interrupt')
QUERY = r'command (QUERY_|READ_MCG|MGID_HASH|DIAG_RPRT|MOD_STAT_CFG/2|MAD_IFC)'
# A driver does these on demand, so a run may not show all their forms.
ON_OCCASION = re.compile(rf'{QUERY}|command (UN)?MAP_ICM/|doorbell eq')

# IPoIB's interfaces are up during these workloads, and send at any time.
WITH_IPOIB = re.compile(r'ipoib|multicast/')
# mlx4_en stops and starts its port for most settings, and reads its counters by the clock. So an
# operation of these workloads is compared with those of all of them.
ETHERNET = re.compile(r'eth/|life/ethernet')
# These workloads do not give both drivers the same amount of work.
UNEVEN = re.compile('|'.join([
    WITH_IPOIB.pattern, ETHERNET.pattern,
    # OpenSM sets the pace.
    r'subnet/', r'kverbs/datagram/multicast_reaches_the_members',
    # They go on up to a limit that the driver advertises.
    r'cq/.*/each-completion-vector', r'kverbs/cq/every_vector',
    r'kverbs/datagram/(fullest_group|many_groups)',
    # ib_hermon gives new firmware the old objects, and mlx4 makes a new device.
    r'life/.*recovery',
    # mlx4 fails at its first request.
    r'kverbs/transfer/empty_send_sges',
]))

# The subnet manager's MADs: directed routes, and answers to traps. The driver hands them to
# firmware as they came, and they hold whatever OpenSM had on its stack.
FROM_THE_SM = re.compile(r'command MAD_IFC/(81|1/7)/')
INSIDE_THE_MAD = re.compile(r'\+0x..|\+0000|mad\..*')
# QEMU answers reads of the BARs itself, so Linux finds no need to restore them on the card.
BARS = re.compile(r'\+0x1[048c]')
DATA_LENGTH = re.compile(r'sge\d+\.len')
INLINE_LENGTH = re.compile(r'sge\d+\.inline')
FIRST_MULTICAST_LID = 0xc000
PSN_BITS = QPN_BITS = 0xffffff
FLOW_LABEL_BITS = 0xfffff
# Ethernet's mailboxes have QP numbers in fields that the record does not mark.
QPN_FIELDS = {'RSS': ('+0x44', '+0x48', 'requester'), '1/1': ('+0000', '+0x14', '+0x18')}


def kind_of(op: Operation) -> str:
    if op.command == 'SW2HW_CQ':
        # Its modifier does not change what its mailbox is.
        return 'command SW2HW_CQ'
    return 'command MAD_IFC/SM' if FROM_THE_SM.match(op.kind) else op.kind


def drop(fields: dict[str, int], pattern: re.Pattern[str]) -> int:
    """Removes the fields with such names, and returns how many there were."""
    names = list(filter(pattern.fullmatch, fields))
    for name in names:
        del fields[name]
    return len(names)


def blur_packet(fields: dict[str, int]) -> None:
    """TCP chooses how many pieces a packet has and how long they are, and the SM its LID.

    What remains of the WQE's size is that of the segments before the data.
    """
    fields['size'] -= drop(fields, DATA_LENGTH)
    fields['ud.av.dlid'] = min(fields.get('ud.av.dlid', 0), FIRST_MULTICAST_LID)


def blur_frame(fields: dict[str, int]) -> None:
    """As blur_packet(). That a frame is inline shows as one field."""
    fields['size'] -= drop(fields, DATA_LENGTH)
    if drop(fields, INLINE_LENGTH):
        fields['inline'], fields['size'] = 1, 0


def blur_mad(fields: dict[str, int]) -> None:
    """Timing decides which ports the SM addresses. The WQE's LID must still be the header's."""
    drop(fields, DATA_LENGTH)
    lid = fields.get('imm', 0) >> 16
    if lid < FIRST_MULTICAST_LID:
        fields['imm'] = fields.get('imm', 0) ^ lid << 16
        fields['header.+0000'] = fields.get('header.+0000', 0) ^ lid


def fields_of(op: Operation) -> Fields:
    """The fields of an operation that must be the same under both drivers."""
    fields = dict(op.bits())
    if op.kind.startswith('send MLX'):
        blur_mad(fields)
    elif op.kind.startswith('send UD') and WITH_IPOIB.match(op.workload):
        blur_packet(fields)
    elif op.kind.startswith('send ETH'):
        blur_frame(fields)
    elif op.command and (names := QPN_FIELDS.get(op.kind.partition('/')[2])):
        fields.update((name, op[name] & ~QPN_BITS) for name in names)
    elif op.kind.startswith('config'):
        drop(fields, BARS)
    elif FROM_THE_SM.match(op.kind):
        drop(fields, INSIDE_THE_MAD)
    elif op.command == 'SW2HW_MPT':
        # sizes.py judges the page size.
        fields['has_page_shift'] = int(fields.pop('page_shift', 0) > 0)
        if op.workload.endswith('/max-mr-size'):
            # The region is twice the guest's RAM, which differs by a few pages between boots.
            fields['length'] = op['length'] >> 28 << 28
    elif op.command and op.workload in ('intx-traffic', 'eth/connection'):
        # ibv_rc_pingpong and the connection manager choose their PSNs at random.
        for name in 'send_psn', 'rnr_psn':
            fields[name] = op[name] & ~PSN_BITS
        # The connection manager makes a flow label from its random port numbers.
        fields['path.flow'] = op['path.flow'] & ~FLOW_LABEL_BITS
    if op.command:
        fields['stage'] = op.stage
    return frozenset((name, value) for name, value in fields.items() if value)
