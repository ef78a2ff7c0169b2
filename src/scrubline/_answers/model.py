"""A trained answer model: what it knows of itself, and what it makes of frames."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PositiveFloat
from scipy.special import expit, softmax

from scrubline._answers.config import AnswerConfig
from scrubline._answers.locator import ANYWHERE
from scrubline._answers.network import AnswerNetwork, batch_of
from scrubline._answers.reader import Reader
from scrubline._answers.scenes import Scene, Scenes
from scrubline._answers.vocabulary import Vocabulary
from scrubline._features import EncoderSpec, FeatureStore
from scrubline._training import Calibration, ModelCard, load_part, save_part
from scrubline._video import Recording

Floats = NDArray[np.float64]


class Logits(NamedTuple):
    """Questions × answers. A mask leaves each question only the answers of its category."""

    product: Floats
    """SFN-ESVQA's with the locator's, masked."""
    sfn: Floats
    """Masked."""
    unmasked: Floats


class AnswerCalibration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    temperatures: dict[str, PositiveFloat]
    """For each category of question."""
    in_view: Calibration | None


class HeldOutScores(BaseModel):
    """Scores of operations that the scoring model had not seen."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    recordings: tuple[str, ...]
    scores: dict[str, float | None]
    question_only_scores: dict[str, float | None]


class AnswerCard(ModelCard):
    part: ClassVar[str] = "answers"

    preset: str
    config: AnswerConfig
    encoder: EncoderSpec
    fps: PositiveFloat
    vocabulary: Vocabulary
    trained_on: dict[str, str]
    """Each recording's name, and the digest of its content."""
    calibration: AnswerCalibration | None = None
    """None where no operation could be held out: confidence is then uncalibrated."""
    cross_validated: HeldOutScores | None = None
    """Some training operations, scored by a model trained without them."""
    held_out: HeldOutScores | None = None
    """The operations that the user held out, scored by this very model."""


class AnswerModel:
    def __init__(self, card: AnswerCard, network: AnswerNetwork) -> None:
        self.card = card
        self.network = network

    @classmethod
    def load(cls, folder: Path) -> Self:
        def build(card: AnswerCard) -> AnswerNetwork:
            return AnswerNetwork(card.config, card.encoder, card.vocabulary)

        return cls(*load_part(folder, AnswerCard, build))

    def save(self, folder: Path) -> None:
        save_part(folder, self.card, self.network)

    @cached_property
    def store(self) -> FeatureStore:
        return FeatureStore(self.card.encoder)

    def scenes(self, recording: Recording) -> Scenes:
        return Scenes(recording, self.store, self.card.fps, self.card.config)

    def reader(self, recording: Recording) -> Reader:
        return Reader(self, recording)

    @torch.inference_mode()
    def logits(self, scenes: Sequence[Scene], questions: Sequence[Sequence[str]]) -> Logits:
        """For these frames, each with its questions."""
        output = self.network(batch_of(scenes, questions, self.card.vocabulary))
        unmasked, located = (np.asarray(part, np.float64) for part in (output.answers, output.located))
        relevant = [self.card.vocabulary.relevant(question) for own in questions for question in own]
        share = self.card.config.locator_share * np.isfinite(located)
        mixed = (1 - share) * unmasked + share * np.nan_to_num(located, neginf=0)
        return Logits(np.where(relevant, mixed, -np.inf), np.where(relevant, unmasked, -np.inf), unmasked)

    @torch.inference_mode()
    def in_view_logits(self, images: torch.Tensor) -> Floats:
        return np.asarray(self.network.locate(self.network.standardise(images))[..., ANYWHERE], np.float64)

    def probabilities(self, logits: Logits, questions: Sequence[str]) -> Floats:
        by_category = self.card.calibration.temperatures if self.card.calibration else {}
        temperatures = [by_category.get(self.card.vocabulary.questions.get(question, ""), 1) for question in questions]
        return np.asarray(softmax(logits.product / np.array(temperatures)[:, None], axis=1))

    def in_view(self, images: torch.Tensor) -> Floats:
        """Frames × instruments probabilities."""
        return self.chances(self.in_view_logits(images))

    def chances(self, logits: Floats) -> Floats:
        calibration = self.card.calibration.in_view if self.card.calibration else None
        return calibration(logits[..., None]) if calibration else np.asarray(expit(logits))
