#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""coverage.py COUNTS OBJECTS: which of the driver's lines any guest has run.

Prints the share for each file, and writes the lines that none has run to COUNTS/missed.
"""
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

GOAL = 90


def main(counts: Path, objects: Path) -> bool:
    ran: dict[str, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    for data in counts.glob('counts.*/*.gcda'):
        notes = data.with_suffix('.gcno')
        notes.unlink(missing_ok=True)
        notes.symlink_to(objects.resolve() / notes.name)
        # gcov fails on the counts of another build.
        report = subprocess.check_output(['gcov', '--json-format', '--stdout', data])
        for source in json.loads(report)['files']:
            if str(objects) in source['file']:
                for line in source['lines']:
                    ran[Path(source['file']).name][line['line_number']] |= line['count'] > 0

    with (counts / 'missed').open('w') as missed:
        for name, lines in sorted(ran.items()):
            print(f'# {name:14}{sum(lines.values()):5} of {len(lines):4}')
            missed.writelines(f'{name}:{number}\n' for number in sorted(lines) if not lines[number])
    run = sum(sum(lines.values()) for lines in ran.values())
    total = sum(map(len, ran.values()))
    passed = total > 0 and 100 * run >= GOAL * total
    print(f'# {run} of {total} lines have run: {100 * run / max(total, 1):.1f}%')
    print(f'{"ok" if passed else "not ok"} - coverage: at least {GOAL}% of the lines')
    return passed


if __name__ == '__main__':
    sys.exit(not main(Path(sys.argv[1]), Path(sys.argv[2])))
