# SPDX-License-Identifier: GPL-2.0-only
"""Compares the contents of operations, field by field.

Within a workload, an operation without an exact match in the other driver's record is compared
with the most similar one of its kind there.
"""
import collections
from collections.abc import Callable, Set

from ignored import BACKGROUND, ETHERNET, ON_OCCASION, UNEVEN, WITH_IPOIB, fields_of, kind_of
from record import Fields, Operation, Record
from table import Difference


def workload_of(op: Operation) -> str:
    if BACKGROUND.match(op.kind):
        return 'background'
    if ETHERNET.match(op.workload):
        return 'life/ethernet'
    return 'ipoib' if WITH_IPOIB.match(op.workload) else op.workload


def gather(record: Record) -> dict[tuple[str, str], set[Fields]]:
    ops = collections.defaultdict(set)
    for op in record.ops:
        ops[workload_of(op), kind_of(op)].add(fields_of(op))
    return ops


def text(value: int) -> str:
    return hex(value) if value else '0'


def field_differences(workload: str, kind: str, mlx4: Fields, hermon: Fields) -> set[Difference]:
    left, right = dict(mlx4), dict(hermon)
    return {Difference(workload, kind, field, text(left.get(field, 0)), text(right.get(field, 0)))
            for field, _ in mlx4 ^ hermon}


def compare_kind(workload: str, kind: str, mlx4: set[Fields], hermon: set[Fields],
                 is_known: Callable[[Difference], bool]) -> set[Difference]:
    if not mlx4 or not hermon:
        return {Difference(workload, kind, 'done', *(('yes', 'no') if mlx4 else ('no', 'yes')))}

    def distance(differences: Set[Difference]) -> tuple[int, int, list[Difference]]:
        """The most similar operation has the fewest differences that the table lacks."""
        return sum(not is_known(it) for it in differences), len(differences), sorted(differences)

    found: set[Difference] = set()
    for ours in hermon - mlx4:
        found |= min((field_differences(workload, kind, it, ours) for it in mlx4), key=distance)
    if ON_OCCASION.match(kind) or UNEVEN.match(workload):
        # Each form that ib_hermon uses must be one of mlx4's, but it need not use them all.
        return found
    for theirs in mlx4 - hermon:
        found |= min((field_differences(workload, kind, theirs, it) for it in hermon), key=distance)
    return found


def compare_bits(mlx4: Record, hermon: Record,
                 is_known: Callable[[Difference], bool]) -> set[Difference]:
    left, right = gather(mlx4), gather(hermon)
    return {difference for key in left.keys() | right.keys()
            for difference in compare_kind(*key, left[key], right[key], is_known)}
