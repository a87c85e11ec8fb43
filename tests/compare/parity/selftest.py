#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""Tests the comparison itself, with the real table and no guest.

Each case gives compare.py a short record as mlx4's, and the same with one fault as ib_hermon's.
"""
import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import compare

TABLE = Path(__file__).with_name('differences')
RECORD = """\
- mark life/probe
0 write 0xf0010 value=0x1
0 command MAP_FA/0 number=@0x2 pages=@0x80 least_block=@0x40 most_block=@0x40
0 config RUN_FW +0x04=0x100106
0 command RUN_FW/0
0 command MAP_ICM/0 number=@0x1 pages=@0x40 least_block=@0x40 most_block=@0x40
0 command INIT_HCA/0 flags=0x19
0 command SW2HW_EQ/0 number=@0x1c flags=0x900 log_entries=0x9
0 command SW2HW_EQ/0 number=@0x1d flags=0x900 log_entries=0x9 vector=@0x1
0 doorbell eq eqn=@0x1c arm=0x1
0 doorbell eq eqn=@0x1d arm=0x1
0 command MAP_EQ/0 number=@0x1c in_param=0x400
0 command CONF_SPECIAL_QP/0 number=@0x200
0 command INIT_PORT/0 in_mod=0x1
- mark send
0 command SW2HW_MPT/0 number=@0x100 flags=0xf0000d00 length=0x1000 page_shift=0xc
0 command SW2HW_CQ/0 number=@0x80 log_entries=0x4 eqn=@0x1d
0 command RST2INIT_QP/RC number=@0x208 send_cqn=@0x80 recv_cqn=@0x80
0 command INIT2RTR_QP/RC number=@0x208 opt_param_mask=0x10000e
0 command RTR2RTS_QP/RC number=@0x208
0 doorbell cq cqn=@0x80 command=0x2000000
0 doorbell send qpn=@0x208
0 send RC/0xa op=0xa size=0x2
0 interrupt msix vector=@0x1
0 doorbell eq eqn=@0x1d arm=0x1 consumer=@0x1
0 command 2RST_QP/2 op_mod=0x2 number=@0x208
0 command HW2SW_CQ/1 op_mod=0x1 number=@0x80
0 command HW2SW_MPT/1 op_mod=0x1 number=@0x100
- mark idle
- mark intx
0 interrupt intx
0 write clear offset=0xf00dc value=0x800
0 doorbell eq eqn=@0x1c arm=0x1 consumer=@0x1
0 doorbell eq eqn=@0x1d arm=0x1 consumer=@0x2
- mark life/recovery
1 write 0xf0010 value=0x1
1 write 0x8069c
1 write 0xf0010 value=0x1
- mark quiet
- mark life/unload
0 command CLOSE_PORT/0 in_mod=0x1
0 command CONF_SPECIAL_QP/0
0 command HW2SW_EQ/1 op_mod=0x1 number=@0x1c
0 command HW2SW_EQ/1 op_mod=0x1 number=@0x1d
0 command CLOSE_HCA/0
0 command UNMAP_ICM/0 number=@0x40
0 command UNMAP_FA/0
- mark end
"""


def changed(old: str, new: str) -> str:
    if old not in RECORD:
        raise ValueError(f'the record has no "{old}"')
    return RECORD.replace(old, new, 1)


def line_with(text: str) -> str:
    return next(line for line in RECORD.splitlines(keepends=True) if text in line)


def without(text: str) -> str:
    return changed(line_with(text), '')


def moved(text: str, before: str) -> str:
    return without(text).replace(line_with(before), line_with(text) + line_with(before), 1)


# The name of a fault, the record that has it, and what compare.py must say.
FAULTS = [
    ('INIT2RTR with no optional bits', changed(' opt_param_mask=0x10000e', ''),
     'INIT2RTR_QP/RC | opt_param_mask | 0x10000e | 0'),
    ('an MPT with a page shift of 63', changed('page_shift=0xc', 'page_shift=0x3f'),
     'SW2HW_MPT | page_shift | 0xc | 0x3f'),
    ('a CQ destroyed before its QP', moved('HW2SW_CQ', before='2RST_QP'),
     'CQ 0x80 is taken back before QP 0x208'),
    ('UNMAP_FA before CLOSE_HCA', moved('UNMAP_FA', before='CLOSE_HCA'),
     'CLOSE_HCA/0 | last use, against command UNMAP_FA/0'),
    ('a missing EQ doorbell', without('eqn=@0x1d arm=0x1 consumer=@0x1'),
     'in send, EQ 0x1d is not armed again'),
    ('EQ pages of 1 MiB', changed('vector=@0x1', 'vector=@0x1 ring.log_pages=@0x8'),
     'SW2HW_EQ | ring.log_pages | 0x0 | 0x8'),
    ('another size of ICM chunks', changed('number=@0x1 pages=@0x40', 'number=@0x4 pages=@0x100'),
     'MAP_ICM | pages | 0x40 | 0x100'),
    ('another base of the special QPs', changed('number=@0x200', 'number=@0x48'),
     'CONF_SPECIAL_QP | number | 0x200 | 0x48'),
    ("a workload of ib_hermon's own, with a bad SET_PORT",
     changed('- mark idle', '- mark own\n0 command SET_PORT/0 flags=0xffffffff\n- mark idle'),
     'hermon has the workload own'),

    ("a workload of mlx4's own", without('mark idle'), 'mlx4 has the workload idle'),
    ('a record that is cut short', without('mark end'), 'stops in life/unload'),
    ('a bit that no field has', changed('flags=0x19', 'flags=0x19 +0x30=0x4'),
     'INIT_HCA/0 | +0x30 | 0 | 0x4'),
    ('bus mastering off', changed('+0x04=0x100106', '+0x04=0x100102'),
     'config RUN_FW | +0x04 | 0x100106 | 0x100102'),
    ('a command given twice', changed(line_with('RTR2RTS'), 2 * line_with('RTR2RTS')),
     'RTR2RTS_QP/RC | count | 0x1 | 0x2'),
    ('a send doorbell rung twice', changed('0 send', line_with('doorbell send') + '0 send'),
     'doorbell send | count | 0x1 | 0x2'),
    ('commands of a workload in another order', moved('HW2SW_MPT', before='2RST_QP'),
     '2RST_QP/2 | order, against command HW2SW_MPT/1'),
    ('a port opened before the special QPs exist', moved('INIT_PORT', before='CONF_SPECIAL_QP'),
     'CONF_SPECIAL_QP/0 | first use, against command INIT_PORT/0'),
    ('one reset too few in a recovery', without('1 write 0xf0010'),
     'write 0xf0010 | count | 0x2 | 0x1'),
    ('an EQ numbered above 127', RECORD.replace('@0x1d', '@0x80'),
     'SW2HW_EQ | number | 0x1c..0x1d | 0x80'),
    ('a table with no memory at INIT_HCA', changed('flags=0x19', 'flags=0x19 mgm_base=@0x100000'),
     'INIT_HCA | backed.mgm | 0x40 | 0x0'),
    ('an empty EQ left unarmed', without('eqn=@0x1c arm=0x1 consumer'),
     'in intx, EQ 0x1c is not armed again'),
    ('INTx left up', without('write clear'), 'INTx is not cleared'),
    ('a doorbell for an EQ that has been taken back',
     changed('0 command CLOSE_HCA', line_with('doorbell eq') + '0 command CLOSE_HCA'),
     'EQ 0x1c is rung while the card does not have it'),
    ('a QP left with the card', without('2RST_QP'), 'CLOSE_HCA comes before QP 0x208'),
]

# The name of a fault, a table that has it, and what compare.py must say.
ROW = 'send | command RTR2RTS_QP/RC | flags | 0x1'
BAD_TABLES = [
    ('names no driver', f'{ROW} | 0\n\tWhy.', 'must name a function'),
    ('names no function', f'{ROW} | 0 | iPXE\n\tWhy.', 'must name a function'),
    ('names an unproven driver', f'{ROW} | 0 | ib_hermon f()\n\tWhy.', 'must name a function'),
    ('allows any value', f'{ROW} | * | iPXE f()\n\tWhy.', 'must be a value'),
    ('gives no reason', f'{ROW} | 0 | iPXE f()', 'no reason follows'),
    ('covers nothing', f'{ROW} | 0 | iPXE f()\n\tWhy.', "not ok - parity: each of the table's"),
]


def run(directory: Path, table: Path, hermon: str) -> str:
    (directory / 'machine.mlx4').write_text(RECORD)
    (directory / 'machine.hermon').write_text(hermon)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            compare.main(str(table), str(directory / 'machine'))
        except ValueError as error:
            print(error)
    return output.getvalue()


def cases(directory: Path) -> Iterator[tuple[str, bool, str]]:
    """Most rows of the real table are not needed for so short a record, which is not judged."""
    failure = 'not ok - parity: machine:'
    allowed = changed('opt_param_mask=0x10000e', 'opt_param_mask=0xe').replace('@0x200', '@0x40')
    for name, record in ('the same record', RECORD), ('what the table allows', allowed):
        output = run(directory, TABLE, record)
        yield f'accepts {name}', 'ok - parity: machine:' in output and failure not in output, output
    for name, record, words in FAULTS:
        output = run(directory, TABLE, record)
        yield f'finds {name}', failure in output and words in output, output
    for name, text, words in BAD_TABLES:
        (directory / 'table').write_text(text)
        output = run(directory, directory / 'table', RECORD)
        yield f'refuses a row that {name}', words in output, output


def main() -> bool:
    with tempfile.TemporaryDirectory() as directory:
        results = list(cases(Path(directory)))
    print(f'1..{len(results)}')
    for name, passed, output in results:
        print(f'{"ok" if passed else "not ok"} - comparison: {name}')
        if not passed:
            print(*(f'#   {line}' for line in output.splitlines()), sep='\n')
    return all(passed for _, passed, _ in results)


if __name__ == '__main__':
    sys.exit(not main())
