"""Where a file's footage starts and ends, measured from its packets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

import av

from scrubline._errors import ScrublineError
from scrubline._video.container import Source, open_source, read_opening
from scrubline._video.decoding import decode
from scrubline._video.limits import require_duration
from scrubline._video.packets import Coded, demux, read_packets, stamp_of
from scrubline._video.spans import ROUNDING

_OPENING_PACKETS = 20
_LANDMARK_SECONDS = 1.0
_TRANSPORT_PACKET_SIZES = (188, 192, 204)


@dataclass(frozen=True, slots=True)
class Landmark:
    """A key frame of a file that has no index."""

    stamp: int
    position: int
    size: int


@dataclass(frozen=True)
class Survey:
    tick: float
    """Seconds in one unit of a time stamp."""
    origin: int
    """The stamp of the first picture."""
    duration: float
    cut: bool
    """Whether the file stops before its recorder did."""
    promised: float
    """Seconds that the header claims; 0 where there is none."""
    landmarks: tuple[Landmark, ...] = ()
    leaps: tuple[float, ...] = ()
    """Times at which the clock was set."""

    def seconds(self, stamp: int) -> float:
        return (stamp - self.origin) * self.tick

    @property
    def slack(self) -> float:
        """Matroska rounds stamps to milliseconds: a frame stamped this much after a time is due at that time."""
        return ROUNDING + (self.tick / 2 if self.tick <= 0.001 else 0)


def from_key_frame(packets: Iterable[Coded]) -> Iterator[Coded]:
    """What comes before the first key frame cannot be decoded, and no player shows it."""
    return dropwhile(lambda coded: not coded.packet.is_keyframe, packets)


def survey(path: Path) -> Survey:
    with open_source(path) as source:
        first, origin = _start(source)
    with open_source(path) as source:
        landmarks: list[Landmark] = []
        leaps: list[float] = []
        if source.indexed:
            end = _indexed_end(source, first)
        else:
            end = _end_of(source, _noting(source, first, landmarks, leaps)) or first
        duration = (end - (origin if source.stamps_display else first)) * source.tick
        if duration <= 0:
            raise ScrublineError(f"{path}: holds no picture that can be read")
        require_duration(path, duration)
        promised = _promised(source, first)
        cut = _is_cut(source, duration, promised)
        return Survey(source.tick, origin, round(duration, 9), cut, promised, tuple(landmarks), tuple(leaps))


def _start(source: Source) -> tuple[int, int]:
    """The stamps of the first packet to be shown, and of its picture."""
    opening: list[Coded] = []
    stamps: list[int] = []
    # A clip cut by stream copy opens with packets that are decoded but, by its edit list, not shown.
    for coded in from_key_frame(read_packets(source)):
        if len(opening) < _OPENING_PACKETS:
            opening.append(coded)
        if not coded.packet.is_discard and (stamp := stamp_of(source, coded.packet)) is not None:
            stamps.append(stamp)
            if len(stamps) == _OPENING_PACKETS:
                break
    if not stamps:
        raise ScrublineError(f"{source.path}: holds no picture that can be read")
    first = min(stamps)
    if opening[0].packet.is_discard or (source.stamps_display and first == stamps[0]):
        return first, first
    # Only the decoder knows its delay, and whether pictures stamped before the key frame can be shown.
    picture = next(decode(source, opening), None)
    origin = picture.stamp if picture is not None and picture.sound and not picture.after_loss else stamps[0]
    return (origin if source.stamps_display else first), origin


def _end_of(source: Source, packets: Iterable[Coded]) -> int | None:
    usual = source.frame_ticks
    shown = (coded.packet for coded in packets if not coded.packet.is_discard)
    stamped = ((stamp_of(source, packet), packet.duration or usual) for packet in shown)
    last = max(((stamp, ticks) for stamp, ticks in stamped if stamp is not None), default=None)
    return None if last is None else sum(last)


def _indexed_end(source: Source, first: int) -> int:
    """Read from the last key frame that the file really holds."""
    entries, size = source.stream.index_entries, source.container.size or 0
    target = first + round(10**7 / source.tick)
    if source.format == "mov":
        held = (entries[number] for number in reversed(range(len(entries))))
        target = next((e.timestamp for e in held if e.pos + e.size <= size and not e.is_discard), first)
    try:
        source.container.seek(target, stream=source.stream)
        end = _end_of(source, demux(source))
    except av.FFmpegError:
        end = None
    if end is not None and not (source.format != "mov" and _falls_short(source, first, end)):
        return end
    # The index is missing or leads nowhere, or damage has stopped the search for the end.
    with open_source(source.path) as again:
        return _end_of(again, demux(again)) or first


def _falls_short(source: Source, first: int, end: int) -> bool:
    promised = _promised(source, first)
    return not promised or (end - first) * source.tick < promised - 1


def _noting(source: Source, first: int, landmarks: list[Landmark], leaps: list[float]) -> Iterator[Coded]:
    """All packets of a stream, noting on the way where decoding can start and where the clock was set."""
    for coded in from_key_frame(read_packets(source)):
        packet, stamp = coded.packet, coded.packet.dts or 0
        seconds = (stamp - first) * source.tick
        require_duration(source.path, seconds)
        if coded.after_leap:
            leaps.append(((stamp_of(source, packet) or 0) - first) * source.tick)
        spaced = not landmarks or (stamp - landmarks[-1].stamp) * source.tick >= _LANDMARK_SECONDS
        if packet.is_keyframe and packet.pos is not None and spaced:
            landmarks.append(Landmark(stamp, packet.pos, packet.size))
        yield coded


def _promised(source: Source, first: int) -> float:
    stream = source.stream
    if source.format == "avi":
        return stream.frames * source.tick
    if source.format == "matroska":
        # The file's own duration is that of its longest stream, which may be the sound.
        try:
            hours, minutes, seconds = map(float, stream.metadata.get("DURATION", "").split(":"))
            end = hours * 3600 + minutes * 60 + seconds
        except ValueError:
            end = (source.container.duration or 0) / av.time_base
        return end - first * source.tick if 0 < end < 10**7 else 0.0
    if not source.indexed:
        return 0.0
    return stream.duration * source.tick if stream.duration else (source.container.duration or 0) / av.time_base


def _is_cut(source: Source, duration: float, promised: float) -> bool:
    """A header that claims too much does not make a file cut, where the file's structure can tell."""
    size = source.container.size or 0
    if source.format == "mov":
        entries = source.stream.index_entries
        return len(entries) > 0 and (last := entries[len(entries) - 1]).pos + last.size > size
    if source.format == "avi":
        return int.from_bytes(read_opening(source.path)[4:8], "little") + 8 > size
    if source.format == "mpegts":
        return all(size % packet_size for packet_size in _TRANSPORT_PACKET_SIZES)
    return source.format == "matroska" and promised > duration + 1
