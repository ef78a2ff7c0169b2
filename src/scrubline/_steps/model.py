"""A trained step model: what it knows of itself, and its timelines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, model_validator
from scipy.special import expit

from scrubline._features import EncoderSpec, FeatureStore
from scrubline._labels import Segment, Timeline, sample_runs
from scrubline._steps.config import StepConfig
from scrubline._steps.decoder import Decoder, Decoding
from scrubline._steps.markov import Floats
from scrubline._steps.network import Logits, StepNetwork, step_tokens
from scrubline._training import Calibration, ModelCard, load_part, save_part
from scrubline._video import Recording


class TrainingRecording(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str
    digest: str
    duration: float
    labels: tuple[tuple[float, float, str], ...]
    """Start, end and step, from which the clock baseline is made."""

    @property
    def timeline(self) -> Timeline:
        return Timeline(tuple(Segment(*row) for row in self.labels))


class HeldOutScores(BaseModel):
    """Strict scores of operations that the scoring model had not seen."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    recordings: tuple[str, ...]
    scores: dict[str, float]
    clock_scores: dict[str, float]


class StepCard(ModelCard):
    part: ClassVar[str] = "steps"

    steps: tuple[str, ...]
    preset: str
    config: StepConfig
    encoder: EncoderSpec
    decoder: Decoder
    trained_on: tuple[TrainingRecording, ...]
    calibration: Calibration | None = None
    """None where no operation could be held out: confidence is then uncalibrated."""
    online_calibration: Calibration | None = None
    cross_validated: HeldOutScores | None = None
    """The training operations, each scored by a model trained without it."""
    held_out: HeldOutScores | None = None
    """The operations that the user held out, scored by this very model."""

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        grammar = self.decoder.grammar
        lists = [self.decoder.usual_logits, *grammar.model_dump().values(), *grammar.follows]
        if any(len(values) != len(self.steps) for values in lists):
            raise ValueError(f"the decoder is not one for {len(self.steps)} steps")
        return self


@dataclass(frozen=True)
class Prediction:
    timeline: Timeline
    times: Floats
    confidence: Floats
    """For the sample at each of `times`. A segment's confidence is the mean of its samples'."""


class StepModel:
    def __init__(self, card: StepCard, network: StepNetwork) -> None:
        self.card = card
        self.network = network

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            *load_part(folder, StepCard, lambda card: StepNetwork(card.config, card.encoder.width, len(card.steps)))
        )

    def save(self, folder: Path) -> None:
        save_part(folder, self.card, self.network)

    def renamed(self, steps: Sequence[str]) -> "StepModel":
        names = dict(zip(self.card.steps, steps, strict=True))
        trained_on = tuple(
            one.model_copy(update={"labels": tuple((start, end, names[step]) for start, end, step in one.labels)})
            for one in self.card.trained_on
        )
        return StepModel(self.card.model_copy(update={"steps": tuple(steps), "trained_on": trained_on}), self.network)

    @cached_property
    def store(self) -> FeatureStore:
        return FeatureStore(self.card.encoder)

    def predict(self, recording: Recording, *, online: bool = False) -> Prediction:
        table = self.store.sampled(recording, self.card.decoder.fps)
        logits = self.network.score(step_tokens(table, self.card.config.grid))
        return self.decode(logits, table.column("time").astype(np.float64), recording.duration, online=online)

    def decode(self, logits: Logits, times: Floats, duration: float, *, online: bool) -> Prediction:
        decoding = self.decoding(logits, times, online=online)
        calibration = self.card.online_calibration if online else self.card.calibration
        confidence = calibration(decoding.cues) if calibration else expit(decoding.cues.mean(1))
        return Prediction(self.timeline(decoding.steps, times, duration, confidence), times, confidence)

    def decoding(self, logits: Logits, times: Floats, *, online: bool) -> Decoding:
        return self.card.decoder.online(logits, times) if online else self.card.decoder.offline(logits, times)

    def timeline(
        self, steps: NDArray[np.intp], times: Floats, duration: float, confidence: Floats | None = None
    ) -> Timeline:
        return timeline_of(steps, self.card.steps, times, self.card.decoder.fps, duration, confidence)


def timeline_of(
    steps: NDArray[np.intp],
    names: Sequence[str],
    times: Floats,
    fps: float,
    duration: float,
    confidence: Floats | None = None,
) -> Timeline:
    return Timeline(
        tuple(
            Segment(
                start, end, names[steps[rows.start]], None if confidence is None else float(confidence[rows].mean())
            )
            for rows, start, end in sample_runs(steps, times, fps, duration)
        )
    )
