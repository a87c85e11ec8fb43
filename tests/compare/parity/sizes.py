# SPDX-License-Identifier: GPL-2.0-only
"""Sizes and numbers that a driver chooses, and that the record marks with "@".

They depend on which memory and which numbers happened to be free. So they are not compared
operation by operation. Each must lie between the least and the most that mlx4 has chosen on
the same machine, or else in the range that a row of the table gives.
"""
import collections
from collections.abc import Iterator

from record import RESET, Operation, Record
from table import Difference

BLOCKS = ('least_block', 'most_block')
MEASURED = {
    'MAP_FA': BLOCKS,
    'MAP_ICM_AUX': BLOCKS,
    'MAP_ICM': ('pages', *BLOCKS),
    'UNMAP_ICM': ('number',),
    'SW2HW_EQ': ('number', 'vector', 'ring.log_pages'),
    'SW2HW_CQ': ('ring.log_pages',),
    'MODIFY_CQ': ('ring.log_pages',),
    'SW2HW_SRQ': ('ring.log_pages',),
    'RST2INIT_QP': ('ring.log_pages',),
    'SW2HW_MPT': ('page_shift',),
    'CONF_SPECIAL_QP': ('number',),
}
# In these, zero is not a size: it says that a region has no pages, or turns special QPs off.
ZERO_IS_NONE = ('SW2HW_MPT', 'CONF_SPECIAL_QP')
PAGE_SIZE = 4096
# INIT_HCA's fields for ICM addresses count in bytes, or else in pages.
BASES_IN_BYTES = ('altc', 'auxc', 'mgm', 'dmpt', 'mtt', 'cmpt')
BASES_IN_PAGES = ('qpc', 'srqc', 'cqc', 'eqc', 'rdmarc')


def backed_pages(init_hca: Operation, chunks: dict[int, int]) -> Iterator[tuple[str, int]]:
    """How many pages have memory at the start of each table. chunks has them by address."""
    bases = {table: init_hca[f'{table}_base'] for table in BASES_IN_BYTES}
    bases |= {table: init_hca[f'{table}_base'] * PAGE_SIZE for table in BASES_IN_PAGES}
    for table, base in bases.items():
        end = base
        while chunks.get(end) and (end == base or end not in bases.values()):
            end += chunks[end] * PAGE_SIZE
        yield f'backed.{table}', (end - base) // PAGE_SIZE


def measure(record: Record) -> dict[tuple[str, str], set[int]]:
    values: dict[tuple[str, str], set[int]] = collections.defaultdict(set)
    chunks: dict[int, dict[int, int]] = collections.defaultdict(dict)
    for op in record.ops:
        command = op.command
        for field in MEASURED.get(command, ()):
            if op[field] or command not in ZERO_IS_NONE:
                values[command, field].add(op[field])
        if op.kind == RESET:
            chunks[op.card].clear()
        elif command == 'MAP_ICM':
            chunks[op.card][op['icm_addr']] = op['pages']
        elif command == 'INIT_HCA':
            for field, pages in backed_pages(op, chunks[op.card]):
                values[command, field].add(pages)
    return values


def compare_sizes(mlx4: Record, hermon: Record) -> tuple[set[Difference], set[Difference]]:
    """Returns ib_hermon's values that are outside mlx4's range, and those that are inside."""
    proven = measure(mlx4)
    outside: set[Difference] = set()
    inside: set[Difference] = set()
    for (command, field), values in measure(hermon).items():
        theirs = proven[command, field]
        span = '..'.join(map(hex, sorted({min(theirs), max(theirs)}))) if theirs else 'none'
        for value in values:
            is_inside = bool(theirs) and min(theirs) <= value <= max(theirs)
            (inside if is_inside else outside).add(
                Difference('sizes', f'command {command}', field, span, hex(value)))
    return outside, inside
