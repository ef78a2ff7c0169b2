"""A file's coded pictures, with mended time stamps and marks where data was lost."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import av
from av.video.stream import VideoStream

from scrubline._video.container import Source

LONGEST_STREAM_PAUSE = 60.0
"""Seconds. In a stream, a longer leap with no bytes lost is a clock that was set, not time that passed."""
_MOST_ERRORS_IN_A_ROW = 1000
_MOST_OVERHEAD = 1024
"""Bytes that a container may spend between two packets without that being a sign of loss."""


@dataclass(slots=True)
class Coded:
    packet: "av.Packet[VideoStream]"
    after_loss: bool = False
    """Packets before this one are missing."""
    skipped_bytes: int = 0
    """Bytes before this one that belong to no packet."""
    after_leap: bool = False
    """The clock was set here, and the leap has been closed."""


def read_packets(source: Source, first_stamp: int | None = None) -> Iterator[Coded]:
    """Packets from the current position on. In a stream, `first_stamp` is the mended stamp of the first."""
    return mend(source, demux(source), first_stamp)


def mend(source: Source, packets: Iterator[Coded], first_stamp: int | None = None) -> Iterator[Coded]:
    return _mark_losses(source, packets if source.indexed else _steady_clock(source, packets, first_stamp))


def stamp_of(source: Source, packet: "av.Packet[VideoStream]") -> int | None:
    return packet.pts if source.stamps_display and packet.pts is not None else packet.dts


def demux(source: Source) -> Iterator[Coded]:
    """Every packet of the footage as it is stamped, going on after errors."""
    errors = 0
    after_loss, skipped, read_to = False, 0, None
    while errors < _MOST_ERRORS_IN_A_ROW:
        try:
            # Sound is read too, or its bytes would look lost.
            for packet in source.container.demux():
                if not packet.size:
                    continue
                errors = 0
                if packet.pos is not None:
                    if read_to is not None:
                        skipped = max(skipped, packet.pos - read_to)
                    # Transport streams wrap every 184 bytes in 4 or 8 more.
                    read_to = max(read_to or 0, packet.pos + packet.size + (0 if source.indexed else packet.size // 16))
                elif read_to is not None:
                    read_to += packet.size
                if packet.stream.index == source.stream.index:
                    yield Coded(packet, after_loss, skipped)  # type: ignore[arg-type]
                    after_loss, skipped = False, 0
            return
        except av.FFmpegError:
            errors += 1
            after_loss = True


def _steady_clock(source: Source, packets: Iterator[Coded], first_stamp: int | None) -> Iterator[Coded]:
    """Restamp a stream whose clock wraps, starts again or is missing, so that time only rises."""
    longest_pause, usual_step = LONGEST_STREAM_PAUSE / source.tick, source.frame_ticks
    offset, last, step = 0, None, usual_step
    read_bytes, first = 0, 0
    for coded, following in pairwise(chain(packets, [None])):
        assert coded is not None
        packet = coded.packet
        stamp = None if source.bare else packet.dts
        expected = first_stamp or 0 if last is None else last + step
        if stamp is None:
            packet.pts = None if source.bare or packet.pts is None else packet.pts + offset
            packet.dts = expected
        else:
            if last is None:
                offset = expected - stamp
            elif not -step <= (leap := stamp + offset - expected) <= step:
                next_stamp = None if following is None else following.packet.dts
                if next_stamp is not None and last < next_stamp + offset <= expected + 2 * step:
                    # The next packet is on time again, so only this stamp is wrong.
                    stamp, packet.pts = expected - offset, None
                elif leap < 0 or (leap > longest_pause and not _fills(coded, leap, read_bytes, expected - first)):
                    offset, coded.after_leap = expected - stamp, True
            plausible = packet.pts is not None and abs(packet.pts - stamp) <= longest_pause
            packet.pts = packet.pts + offset if packet.pts is not None and plausible else None
            packet.dts = stamp + offset
        if last is None:
            first = packet.dts
        last, step = packet.dts, packet.duration or usual_step
        read_bytes += packet.size
        yield coded


def _fills(coded: Coded, leap: int, read_bytes: int, read_ticks: int) -> bool:
    """Whether the bytes skipped before a packet could have held the footage of a leap in time."""
    return coded.skipped_bytes > max(_MOST_OVERHEAD, 0.1 * leap * read_bytes / max(read_ticks, 1))


def _mark_losses(source: Source, packets: Iterator[Coded]) -> Iterator[Coded]:
    """FFmpeg passes over unreadable bytes in silence. A pause skips time; a loss skips time and bytes."""
    usual_step = source.frame_ticks
    # MP4 lists every packet, so none goes missing unseen, and its free space is no loss.
    can_lose_packets = source.format != "mov"
    due: int | None = None
    suspect = 0
    for coded in packets:
        packet = coded.packet
        stamp = stamp_of(source, packet) if source.indexed else packet.dts
        if stamp is not None and can_lose_packets:
            # In a stream the pieces of a packet are joined late, so the two signs can lie a packet apart.
            if coded.skipped_bytes > _MOST_OVERHEAD or packet.is_corrupt:
                suspect = 1 if source.indexed else 3
            step = packet.duration or usual_step
            if suspect and due is not None and stamp - due > step * (_reordering(source) + 0.5):
                coded.after_loss = True
            due = max(stamp + step, stamp if due is None else due)
            suspect = max(suspect - 1, 0)
        yield coded


def _reordering(source: Source) -> int:
    """By how many frames a display stamp may run ahead with nothing missing."""
    return 4 if source.indexed and source.stamps_display and source.stream.has_b_frames else 0
