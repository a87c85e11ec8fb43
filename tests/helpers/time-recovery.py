#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""time-recovery.py DEVICE: in a guest, crashes card 0 again and again.

Prints, for each crash, the milliseconds until a process is told and until the device is back.
"""
import glob
import os
import subprocess
import sys
import time
from pathlib import Path

CRASHES = 8
# mlx4 looks at its card once in this many seconds, so the crashes fall evenly over them.
PERIOD = 5.0


def recoveries(device: str) -> int:
    return int(Path(f'/sys/class/infiniband/{device}/hw_counters/recoveries').read_text())


def identity(device: str) -> int:
    """Differs for each start of firmware, and is 0 until processes can use the device."""
    ours = Path(f'/sys/class/infiniband/{device}/state')
    if ours.exists():
        return int(ours.read_text() == 'running\n') and 1 + recoveries(device)
    nodes = glob.glob(f'/sys/class/infiniband/{device}/device/infiniband_verbs/uverbs*')
    try:
        return os.stat(nodes[0]).st_ino if nodes else 0
    except FileNotFoundError:
        return 0


def crash(device: str, emulator: int, when: float) -> tuple[float, float]:
    old = identity(device)
    with subprocess.Popen(['stdbuf', '-oL', 'ibv_asyncwatch', '-d', device], text=True,
                          stdout=subprocess.PIPE) as watch:
        assert watch.stdout and 'async event FD' in watch.stdout.readline()
        time.sleep(max(0, when - time.monotonic()))
        start = time.monotonic()
        os.write(emulator, b'crash 0\n')
        assert any('DEVICE_FATAL' in line for line in watch.stdout)
        told = time.monotonic()
        watch.kill()
    assert os.read(emulator, 100) == b'ok\n'
    while identity(device) in (0, old):
        time.sleep(0.02)
    return told - start, time.monotonic() - start


def main(device: str) -> None:
    port = next(name.parent.name for name in Path('/sys/class/virtio-ports').glob('*/name')
                if name.read_text() == 'emulator\n')
    emulator = os.open(f'/dev/{port}', os.O_RDWR)
    for number in range(CRASHES):
        # Whole periods of rest change no phase. Without them ib_hermon would give the card up.
        rest = PERIOD * ((number + 0.5) / CRASHES + (2 if number == CRASHES // 2 else 0))
        told, back = crash(device, emulator, time.monotonic() + rest)
        print(f'{number} {told * 1000:.0f} {back * 1000:.0f}')


if __name__ == '__main__':
    main(sys.argv[1])
