"""Single frames as JPEG. This is the only way by which a still leaves a recording, so it blanks the private ones."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scrubline._reports.entry import Entry
from scrubline._reports.media import Media
from scrubline._reports.sidecars import is_private

# The middle comes first: at either end the camera is often outside the body.
_SHARES_TRIED = (0.5, 0.4, 0.6, 0.3, 0.7)
_BLACK_BELOW = 12


def still(entry: Entry, media: Media, time: float, width: int) -> bytes:
    """Black where the frame is private or missing."""
    return _jpeg(_public_pixels(entry, media, time), width)


def typical_still(entry: Entry, media: Media, start: float, end: float, width: int) -> bytes:
    """A frame from the middle of a stretch, if possible one that shows something."""
    tried = (_public_pixels(entry, media, start + share * (end - start)) for share in _SHARES_TRIED)
    return _jpeg(next((pixels for pixels in tried if pixels is not None and pixels.mean() > _BLACK_BELOW), None), width)


def _public_pixels(entry: Entry, media: Media, time: float) -> NDArray[np.uint8] | None:
    if is_private(time, entry.require_private(), media.frame_rate):
        return None
    frame = entry.recording.frame_at(time)
    return None if frame is None else frame.pixels


def _jpeg(pixels: NDArray[np.uint8] | None, width: int) -> bytes:
    image = Image.new("RGB", (width, width * 9 // 16)) if pixels is None else Image.fromarray(pixels)
    image.thumbnail((width, width))
    image.save(content := io.BytesIO(), "JPEG", quality=82)
    return content.getvalue()
