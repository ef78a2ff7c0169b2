"""The one path from a recording's pixels to its features."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from scrubline._errors import ScrublineError
from scrubline._features.cache import Cache, Table
from scrubline._features.rows import ROWS_VERSION, row_type
from scrubline._features.source import EncoderSpec
from scrubline._progress import track
from scrubline._video import Frame, Recording

if TYPE_CHECKING:
    from scrubline._features.encoder import FrameEncoder


class FeatureStore:
    """Tables of `row_type(spec)`, from the cache where it has them."""

    def __init__(self, spec: EncoderSpec) -> None:
        self.spec = spec
        self.cache = Cache()
        self._size = spec.image_size, spec.image_size

    def sampled(self, recording: Recording, fps: float) -> Table:
        """A row for each sample that has a picture."""

        def frames() -> Iterator[Frame]:
            return track(
                recording.sample(fps, self._size), f"Encoding {recording.name}", math.ceil(recording.duration * fps)
            )

        table = self._table(recording, float(fps), frames, mirrored=False)
        if not len(table):
            raise ScrublineError(f"{recording.path}: no picture falls on a sample at {fps:g} a second")
        return table

    def at(self, recording: Recording, times: Sequence[float], *, mirrored: bool = False) -> Table:
        """A row for each of `times` that has a picture."""

        def frames() -> Iterator[Frame]:
            task = f"Encoding {'mirrored' if mirrored else 'asked'} frames of {recording.name}"
            moments = track(times, task, len(times)) if len(times) > 1 else times
            return (frame for time in moments if (frame := recording.frame_at(time, self._size)))

        return self._table(recording, [float(time) for time in times], frames, mirrored)

    def digest(self, recording: Recording) -> str:
        """The same for two recordings with the same content, whatever their names."""
        return self.cache.digest(recording.files)

    def _table(
        self, recording: Recording, sampling: object, frames: Callable[[], Iterable[Frame]], mirrored: bool
    ) -> Table:
        def compute() -> Iterator[NDArray[np.void]]:
            return self._encoder.encode(map(_mirror, frames()) if mirrored else frames())

        settings = self.spec.model_dump(exclude={"name"})
        key = ROWS_VERSION, self.digest(recording), recording.timing, settings, sampling, mirrored
        return self.cache.table(key, row_type(self.spec), compute)

    @cached_property
    def _encoder(self) -> "FrameEncoder":
        # Importing transformers takes seconds, which a warm cache saves.
        from scrubline._features.encoder import FrameEncoder

        return FrameEncoder(self.spec)


def _mirror(frame: Frame) -> Frame:
    return replace(frame, pixels=frame.pixels[:, ::-1])


def pool_grid(rows: NDArray[np.void], side: int) -> Tensor:
    """The rows' patch tokens averaged down to frames × side² × width."""
    grid = torch.from_numpy(rows["grid"].copy())
    cached_side = math.isqrt(grid.shape[1])
    if side == cached_side:
        return grid
    patches = grid.float().mT.unflatten(2, (cached_side, cached_side))
    return functional.adaptive_avg_pool2d(patches, side).flatten(2).mT.half()
