#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""coverage.py COUNTS OBJECTS: which of the driver's lines any guest has run.

Prints the share for each file, and writes the lines that none has run to COUNTS/missed.
"""
import json
import os
import subprocess
import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

GOAL = 90


def module_objects(objects: Path) -> list[Path]:
    """The objects that Kbuild has linked into the module, relative to their build directory."""
    names = (objects / 'ib_hermon.mod').read_text().split()
    return [(objects / name).resolve().relative_to(objects) for name in names]


def main(counts: Path, objects: Path) -> bool:
    print('1..1')
    ran: dict[str, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    for guest, name in product(counts.glob('counts.*'), module_objects(objects)):
        data = guest / name.with_suffix('.gcda')
        # An object without counts would leave the total, and so raise or hide the true share.
        if not data.exists():
            print(f'not ok - coverage: {guest} has no counts for {name}')
            return False
        notes = data.with_suffix('.gcno')
        notes.unlink(missing_ok=True)
        notes.symlink_to(objects / name.with_suffix('.gcno'))
        # gcov fails on the counts of another build.
        report = subprocess.check_output(['gcov', '--json-format', '--stdout', data])
        for source in json.loads(report)['files']:
            # Not resolve(): each source in the build directory is a link into the checkout.
            path = Path(os.path.normpath(source['file']))
            if path.is_relative_to(objects):
                lines = ran[str(path.relative_to(objects))]
                for line in source['lines']:
                    lines[line['line_number']] |= line['count'] > 0

    with (counts / 'missed').open('w') as missed:
        for file, lines in sorted(ran.items()):
            print(f'# {file:22}{sum(lines.values()):5} of {len(lines):4}')
            missed.writelines(f'{file}:{number}\n' for number in sorted(lines) if not lines[number])
    run = sum(sum(lines.values()) for lines in ran.values())
    total = sum(map(len, ran.values()))
    passed = total > 0 and 100 * run >= GOAL * total
    print(f'# {run} of {total} lines have run: {100 * run / max(total, 1):.1f}%')
    print(f'{"ok" if passed else "not ok"} - coverage: at least {GOAL}% of the lines')
    return passed


if __name__ == '__main__':
    sys.exit(not main(Path(sys.argv[1]), Path(sys.argv[2]).resolve()))
