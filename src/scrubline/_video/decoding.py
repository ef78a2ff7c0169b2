"""Decoding that knows which pictures to trust.

A decoder paints over damage and carries the smear into every picture predicted from it. So a picture is
sound only if no packet was bad between its key frame and itself, in the order of decoding.
"""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import av
from av.codec.codec import Capabilities

from scrubline._video.container import Source
from scrubline._video.limits import MAX_PIXELS
from scrubline._video.packets import Coded
from scrubline._video.recording import Size

_MOST_REORDERING = 17
"""Packets that may be shown before one that was decoded ahead of them."""
_SMEAR_SECONDS = 30.0
"""Some recorders write hardly any key frames. After this long, movement has painted over the damage."""
_PIXELS_IN_FLIGHT = 80_000_000
# These decoders report damage only when told to stop at it. Others would then stop at harmless quirks too.
_QUIET_DECODERS = ("hevc", "mjpeg")


@dataclass(slots=True)
class Picture:
    frame: av.VideoFrame
    stamp: int
    ticks: int
    """How long its packet says that it lasts."""
    pixel_aspect: Fraction
    key: bool
    sound: bool = True
    after_loss: bool = False


@dataclass(frozen=True, slots=True)
class _Sent:
    """What a frame remembers of its packet."""

    number: int
    key: bool
    ticks: int
    stamp: int | None


def decode(source: Source, packets: Iterable[Coded]) -> Iterator[Picture]:
    """Pictures in the order of display. `packets` should start at a key frame."""
    decoder = _Decoder(source)
    for coded in packets:
        yield from decoder.send(coded)
    yield from decoder.finish()


class _Decoder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._context = context = source.stream.codec_context
        context.options = {"max_pixels": str(MAX_PIXELS)}
        if context.name in _QUIET_DECODERS:
            context.options["err_detect"] = "explode"
        # Threads that share one frame would switch off the detection of damage in H.264.
        context.thread_type = "FRAME"
        threads = min(os.cpu_count() or 1, 8, max(_PIXELS_IN_FLIGHT // max(context.width * context.height, 1), 1))
        context.thread_count = threads
        # With a thread for each frame, a packet's error comes when the last thread has been fed.
        self._error_delay = threads - 1 if context.codec.capabilities & Capabilities.frame_threads else 0

        stated, coded = source.stream.sample_aspect_ratio, context.sample_aspect_ratio
        self._stated_aspect = {(context.width, context.height): stated} if stated and stated != coded else {}
        self._coded_aspect: dict[Size, Fraction] = {}

        self._stamps_display, self._usual_ticks = source.stamps_display, source.frame_ticks
        self._sent = 0
        self._awaited: dict[int, _Sent] = {}
        self._held: deque[tuple[_Sent, Picture]] = deque()
        self._bad: set[float] = set()
        """Numbers of bad packets. A loss between two packets is a half."""
        self._next_stamp: int | None = None
        self._smeared_since: int | None = None

    def send(self, coded: Coded) -> Iterator[Picture]:
        packet, number = coded.packet, self._sent
        self._sent += 1
        if coded.after_loss:
            self._bad.add(number - 0.5)
        if packet.is_corrupt:
            self._bad.add(number)
        if not packet.is_discard:
            stamp = packet.pts if self._stamps_display else None
            self._awaited[number] = _Sent(number, packet.is_keyframe, packet.duration or self._usual_ticks, stamp)
        # A frame inherits its packet's duration, which so serves as a tag. PyAV's `opaque` is made for this, but
        # decoder threads take the GIL to free it, and can then deadlock with closing the decoder.
        packet.duration = number + 1
        try:
            self._receive(self._context.decode(packet))
        except av.FFmpegError:
            self._bad.add(max(number - self._error_delay, 0))
        return self._release()

    def finish(self) -> Iterator[Picture]:
        try:
            self._receive(self._context.decode(None))
        except av.FFmpegError:
            self._bad.add(max(self._sent - self._error_delay, 0))
        self._awaited.clear()
        return self._release()

    def _receive(self, frames: list[av.VideoFrame]) -> None:
        context = self._context
        self._coded_aspect[context.width, context.height] = context.sample_aspect_ratio or Fraction(1)
        for frame in frames:
            number = frame.duration - 1 if 0 < frame.duration <= self._sent else self._sent - 1
            sent = self._awaited.pop(number, None) or _Sent(number, frame.key_frame, self._usual_ticks, None)
            stamp = frame.pts if self._stamps_display else frame.dts
            if stamp is None:
                stamp = self._next_stamp if self._next_stamp is not None else frame.dts or frame.pts or 0
            self._next_stamp = stamp + sent.ticks
            if frame.is_corrupt:
                self._bad.add(sent.number)
            # Not every packet gives a frame: a second field does not, nor a picture that only predicts others.
            self._awaited = {
                other.number: other
                for other in self._awaited.values()
                if other.number >= number - _MOST_REORDERING and (other.stamp is None or other.stamp > stamp)
            }
            size = frame.width, frame.height
            aspect = self._stated_aspect.get(size) or self._coded_aspect.get(size, Fraction(1))
            self._held.append((sent, Picture(frame, stamp, sent.ticks, aspect, sent.key)))

    def _release(self) -> Iterator[Picture]:
        """A picture waits for those decoded before it, since it may have been predicted from them."""
        while self._held and self._held[0][0].number < next(iter(self._awaited), self._sent):
            sent, picture = self._held.popleft()
            smeared_ticks = 0 if self._smeared_since is None else picture.stamp - self._smeared_since
            if sent.key or smeared_ticks * self._source.tick > _SMEAR_SECONDS:
                self._forget_before(sent.number, picture)
            picture.sound = not any(bad <= sent.number for bad in self._bad)
            if not picture.sound and self._smeared_since is None:
                self._smeared_since = picture.stamp
            yield picture

    def _forget_before(self, number: int, picture: Picture) -> None:
        earlier = {bad for bad in self._bad if bad < number}
        picture.after_loss = bool(earlier)
        self._bad -= earlier
        self._smeared_since = None
