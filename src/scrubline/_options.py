"""How recordings and labels are read."""

import math
from dataclasses import dataclass

from scrubline._errors import ScrublineError

MAX_FPS = 1000.0


def require_rate(flag: str, rate: float) -> None:
    if not (math.isfinite(rate) and 0 < rate <= MAX_FPS):
        raise ScrublineError(f"{flag} is {rate:g}; it must be above 0 and at most {MAX_FPS:g}")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What files do not say about themselves."""

    join: bool = False
    """The video files of each folder are the parts of one recording."""
    image_fps: float = 1.0
    """In a folder of images, an image's time is its number divided by this."""
    label_fps: float | None = None
    """The rate of label files that count frames and give none."""
    track: str | None = None
    """Which tier holds the steps, in label files that have several."""

    def __post_init__(self) -> None:
        require_rate("--image-fps", self.image_fps)
        if self.label_fps is not None:
            require_rate("--label-fps", self.label_fps)


DEFAULT_READING = ReadOptions()
