"""A file's coded pictures as they are stored."""

from collections.abc import Iterator
from dataclasses import dataclass

import av
from av.stream import Stream

from scrubline._video.container import Source

MOST_OVERHEAD = 1024
"""Bytes that a container may spend between two packets without that being a sign of loss."""
_MOST_ERRORS_IN_A_ROW = 1000


@dataclass(slots=True)
class Coded:
    packet: "av.Packet[Stream]"
    after_loss: bool = False
    """Packets before this one are missing."""
    skipped_bytes: int = 0
    """Bytes before this one that belong to no packet."""
    after_leap: bool = False
    """The clock was set here, and the leap has been closed."""


def demux(source: Source) -> Iterator[Coded]:
    """Every packet of the footage from the current position on, going on after errors."""
    footage, indexed = source.stream.index, source.indexed
    errors = 0
    after_loss, skipped, read_to = False, 0, None
    while errors < _MOST_ERRORS_IN_A_ROW:
        try:
            # Sound is read too, or its bytes would look lost.
            for packet in source.container.demux():
                if not packet.size:
                    continue
                errors = 0
                # Streams cut a packet into pieces, and wrap each in a few bytes more.
                stored = packet.size if indexed else packet.size + packet.size // 16
                if packet.pos is not None:
                    if read_to is not None:
                        skipped = max(skipped, packet.pos - read_to)
                    read_to = max(read_to or 0, packet.pos + stored)
                elif read_to is not None:
                    read_to += stored
                if packet.stream.index == footage:
                    yield Coded(packet, after_loss, skipped)
                    after_loss, skipped = False, 0
            return
        except av.FFmpegError:
            errors += 1
            after_loss = True
