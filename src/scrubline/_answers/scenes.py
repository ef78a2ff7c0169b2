"""A recording as the answer model sees it: the asked frame, and the frames sampled around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from scrubline._answers.config import AnswerConfig
from scrubline._answers.consistency import frame_consistency, is_blank
from scrubline._answers.sampling import Sampler
from scrubline._features import SUMMARY_TOKENS, FeatureStore, Table
from scrubline._video import Recording

_SAME_TIME = 1e-6


@dataclass(frozen=True)
class Scene:
    """Tokens × width: a frame's summary, then its grid."""

    image: Tensor
    video: Tensor
    """The sampled frames' tokens, already averaged over time as the gated module would."""
    evidence: tuple[float, ...]


class Scenes:
    def __init__(self, recording: Recording, store: FeatureStore, fps: float, config: AnswerConfig) -> None:
        self.recording = recording
        self._store = store
        self._frame_aware = config.frame_aware
        self._samples = samples = store.sampled(recording, fps)
        measured = frame_consistency(store.cache, samples, config.neighbours)
        self.times: NDArray[np.float64] = measured["time"].copy()
        self._sampler = Sampler(
            method=config.sampler,
            count=config.frames,
            alpha=config.alpha,
            duration=recording.duration,
            times=self.times,
            consistency=measured["consistency"].astype(np.float64),
            usable=measured["usable"].copy(),
            descriptors=lambda: np.concatenate([_descriptors(rows) for rows in samples.chunks()]),
        )
        self._others: dict[tuple[float, bool], tuple[Table, int]] = {}

    def prepare(self, times: Sequence[float], *, mirrored: bool = False) -> list[float]:
        """Encode what is missing for these times, and return those that have a picture."""
        if missing := [time for time in times if self._find(time, mirrored) is None]:
            table = self._store.at(self.recording, missing, mirrored=mirrored)
            self._others |= {(time, mirrored): (table, row) for row, time in enumerate(table.column("time").tolist())}
        return [time for time in times if self._find(time, mirrored)]

    def image(self, time: float) -> Tensor:
        return _tokens(self._row(time))[0]

    def is_blank(self, time: float) -> bool:
        return bool(is_blank(self._row(time)["thumbnail"])[0])

    def all_images(self) -> Iterator[tuple[Tensor, NDArray[np.bool_]]]:
        """Every sample's tokens and whether it is blank, piece by piece."""
        return ((_tokens(rows), is_blank(rows["thumbnail"])) for rows in self._samples.chunks())

    def scene(self, time: float, *, mirrored: bool = False) -> Scene:
        asked = self._row(time, mirrored)
        image = _tokens(asked)[0]
        if not self._frame_aware:
            return Scene(image, image, (time,))
        rows = self._sampler.select(time, _descriptors(asked)[0])
        video = _tokens(self._samples.take(rows)).mean(0)
        if mirrored:
            # Close enough for a blurred average, and it saves encoding the whole recording twice.
            side = self._store.spec.grid
            video[SUMMARY_TOKENS:] = video[SUMMARY_TOKENS:].unflatten(0, (side, side)).flip(1).flatten(0, 1)
        return Scene(image, video, tuple(sorted({time, *self.times[rows].tolist()})))

    def _row(self, time: float, mirrored: bool = False) -> NDArray[np.void]:
        """`time` is a sample's, or one that `prepare` has returned."""
        found = self._find(time, mirrored)
        assert found
        return found[0].take([found[1]])

    def _find(self, time: float, mirrored: bool) -> tuple[Table, int] | None:
        row = int(np.searchsorted(self.times, time - _SAME_TIME))
        if not mirrored and row < len(self.times) and self.times[row] <= time + _SAME_TIME:
            return self._samples, row
        return self._others.get((time, mirrored))


def _tokens(rows: NDArray[np.void]) -> Tensor:
    return torch.from_numpy(np.concatenate([rows["summary"], rows["grid"]], 1)).float()


def _descriptors(rows: NDArray[np.void]) -> NDArray[np.float64]:
    return rows["summary"][:, 0].astype(np.float64)
