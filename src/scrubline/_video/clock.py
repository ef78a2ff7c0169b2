"""Time stamps that can be relied on, for the containers whose own cannot."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, pairwise

from scrubline._video.container import Source
from scrubline._video.demuxing import Coded, lost_bytes

LONGEST_STREAM_PAUSE = 60.0
"""Seconds. In a stream, a longer leap with no bytes lost is a clock that was set, not time that passed."""
_AVI_CHUNK_HEADER = 8


def restamp_stream(source: Source, packets: Iterator[Coded], first_stamp: int) -> Iterator[Coded]:
    """Make time rise from `first_stamp` in a stream whose clock wraps, starts again or is missing."""
    longest_pause, usual_step, bare = LONGEST_STREAM_PAUSE / source.tick, source.frame_ticks, source.bare
    offset: int | None = None
    due, step, read_bytes = first_stamp, usual_step, 0
    for coded, following in pairwise(chain(packets, [None])):
        assert coded is not None
        packet = coded.packet
        if bare or packet.dts is None:
            packet.pts = None if bare or packet.pts is None or offset is None else packet.pts + offset
            stamp = due
        else:
            offset = due - packet.dts if offset is None else offset
            stamp = packet.dts + offset
            next_stamp = None if following is None or following.packet.dts is None else following.packet.dts + offset
            leap, lead = stamp - due, None if packet.pts is None else packet.pts - packet.dts
            next_on_time = next_stamp is not None and due - step < next_stamp <= due + 2 * step
            if next_on_time and not -step <= leap <= 2 * step:  # Only this one stamp is wrong.
                stamp, lead, leap = due, None, 0
            usual_bytes = leap * read_bytes / max(due - first_stamp, 1)
            if leap < -step or (leap > longest_pause and lost_bytes(source, coded) <= usual_bytes / 10):
                stamp, offset, coded.after_leap = due, offset - leap, True
                coded.after_loss = coded.after_loss or not packet.is_keyframe
            packet.pts = stamp + lead if lead is not None and abs(lead) <= longest_pause else None
        packet.dts, step = stamp, packet.duration or usual_step
        due, read_bytes = stamp + step, read_bytes + packet.size
        yield coded


def restamp_avi(source: Source, packets: Iterator[Coded]) -> Iterator[Coded]:
    """AVI has no stamps, so FFmpeg counts packets, and after damage is early by those it lost. The index knows."""
    entries = source.stream.index_entries
    lost = 0
    for number, coded in enumerate(packets):
        packet = coded.packet
        if (
            packet.pos is not None
            and packet.dts is not None
            and (lost or not number or len(coded.skipped) > 2 * _AVI_CHUNK_HEADER)
        ):
            place = bisect_left(entries, packet.pos - _AVI_CHUNK_HEADER, key=lambda entry: entry.pos)
            if place < len(entries) and (entry := entries[place]).pos <= packet.pos:
                coded.after_loss = coded.after_loss or (number > 0 and entry.timestamp - packet.dts > lost)
                lost = entry.timestamp - packet.dts
                packet.is_keyframe = entry.is_keyframe if lost else packet.is_keyframe
        if lost and packet.dts is not None:
            packet.dts += lost
        yield coded
