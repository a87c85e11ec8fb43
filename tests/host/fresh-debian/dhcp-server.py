#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""dhcp-server.py SOCKET: joins the emulator's Ethernet switch, and leases 10.1.0.1 to anyone."""
import socket
import struct
import sys

CLIENT, SERVER, EVERYONE = map(socket.inet_aton, ('10.1.0.1', '10.1.0.2', '255.255.255.255'))
BOOTP, OPTIONS = 42, 240
DISCOVER, OFFER, ACK = 1, 2, 5


def reply(request: bytes) -> bytes:
    """The frame that answers a BOOTP request."""
    kind = OFFER if bytes([53, 1, DISCOVER]) in request[OPTIONS:] else ACK
    bootp = b'\2' + request[1:16] + CLIENT + SERVER + request[24:OPTIONS]
    bootp += bytes([53, 1, kind, 54, 4, *SERVER, 51, 4, 0, 0, 14, 16, 1, 4, 255, 255, 255, 0, 255])
    bootp = bootp.ljust(300, b'\0')
    udp = struct.pack('!4H', 67, 68, 8 + len(bootp), 0) + bootp
    words = [0x4500, 20 + len(udp), 0, 0, 0x4011, 0, *struct.unpack('!4H', SERVER + EVERYONE)]
    words[5] = -sum(words) % 0xffff
    return bytes.fromhex('ffffffffffff 020000000001 0800') + struct.pack('!10H', *words) + udp


with socket.socket(socket.AF_UNIX) as port:
    port.connect(sys.argv[1])
    stream = port.makefile('rb')
    while length := stream.read(4):
        frame = stream.read(int.from_bytes(length, 'big'))
        if frame[12:14] == b'\x08\0' and frame[34:38] == struct.pack('!2H', 68, 67):
            answer = reply(frame[BOOTP:])
            port.sendall(len(answer).to_bytes(4, 'big') + answer)
