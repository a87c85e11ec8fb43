#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""outcomes.py DEVICE GID_INDEX: runs the test suite that Debian ships with pyverbs.

Prints TAP. All that the cases themselves print goes to standard error.
"""

import gc
import gzip
import importlib
import os
import sys
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

PACKAGED = Path("/usr/share/doc/rdma-core/tests")
# These need the provider of another card, or a GPU, and are slow to load.
FOREIGN = ("test_mlx5", "test_efa", "test_cuda")
# This one shrinks a CQ right after posting sends, and allows only the library's refusal.
# If the completions come just after the library has counted them, it gets the card's.
ATTEMPTS = {"test_cq.CQTest.test_resize_cq": 5}


def unpack(target: Path) -> None:
    """Debian compresses the larger files, as it does any documentation."""
    target.mkdir()
    for file in PACKAGED.iterdir():
        if not file.name.startswith(FOREIGN):
            data = file.read_bytes()
            plain = gzip.decompress(data) if file.suffix == ".gz" else data
            (target / file.name.removesuffix(".gz")).write_bytes(plain)


def load(device: str, gid_index: str) -> unittest.TestSuite:
    parent = Path(tempfile.mkdtemp())
    unpack(parent / "tests")
    sys.path[:0] = [str(parent), str(parent / "tests")]
    sys.argv[1:] = ["--dev", device, "--gid", gid_index]
    importlib.import_module("args_parser").parser.parse_args()
    return unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module("tests"))


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            yield from cases(member)
        else:
            yield member


def run(case: unittest.TestCase, name: str) -> unittest.TestResult:
    for _ in range(ATTEMPTS.get(name, 1)):
        result = unittest.TestResult()
        unittest.TestSuite([case]).run(result)
        if result.wasSuccessful():
            break
    return result


def as_tap(number: int, name: str, result: unittest.TestResult) -> str:
    if not result.wasSuccessful():
        reasons = "".join(reason for _, reason in result.errors + result.failures)
        return "\n#   ".join([f"not ok {number} - {name}", *reasons.splitlines()])
    if result.skipped:
        return f"ok {number} - {name} # SKIP {' '.join(result.skipped[0][1].split())}"
    return f"ok {number} - {name}"


def main() -> None:
    # Python 3.13's collector crashes on pyverbs objects, also at a normal exit.
    gc.disable()
    with os.fdopen(os.dup(1), "w", buffering=1) as outcomes:
        os.dup2(2, 1)
        all_cases = list(cases(load(sys.argv[1], sys.argv[2])))
        print(f"1..{len(all_cases)}", file=outcomes)
        for number, case in enumerate(all_cases, 1):
            name = case.id().removeprefix("tests.")
            print("==", name, file=sys.stderr)
            print(as_tap(number, name, run(case, name)), file=outcomes)
    os._exit(0)


if __name__ == "__main__":
    main()
