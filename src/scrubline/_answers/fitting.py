"""Fit the answer network to questions about encoded frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scrubline._answers.config import AnswerConfig
from scrubline._answers.network import AnswerNetwork, Batch, Output, batch_of
from scrubline._answers.scenes import Scenes
from scrubline._answers.sfn import iar_loss
from scrubline._answers.vocabulary import Vocabulary
from scrubline._errors import ScrublineError, warn
from scrubline._features import SUMMARY_TOKENS, EncoderSpec
from scrubline._labels import Question, format_time
from scrubline._training import fit, floored_spread, seeded

_FRAMES_FOR_MOMENTS = 400
_DETECTION_WEIGHT = 5


@dataclass(frozen=True)
class Operation:
    """An encoded recording with its questions."""

    name: str
    digest: str
    scenes: Scenes
    by_time: dict[float, list[Question]]

    @classmethod
    def of(cls, scenes: Scenes, digest: str, questions: Sequence[Question]) -> Self:
        by_time = defaultdict(list)
        for question in questions:
            by_time[question.time].append(question)
        times, recording = scenes.prepare(sorted(by_time)), scenes.recording
        if not times:
            raise ScrublineError(f"{recording.path}: has no picture at the time of any of its questions")
        if missing := by_time.keys() - times:
            first = format_time(min(missing))
            warn(f"{recording.path}: questions at {len(missing)} times with no picture are left out, from {first} on")
        return cls(recording.name, digest, scenes, {time: by_time[time] for time in times})

    @property
    def questions(self) -> list[Question]:
        return [question for own in self.by_time.values() for question in own]


def fit_network(
    operations: Sequence[Operation], vocabulary: Vocabulary, config: AnswerConfig, encoder: EncoderSpec, task: str
) -> AnswerNetwork:
    frames = [(operation, time, False) for operation in operations for time in operation.by_time]
    mirrors = [(operation, time, True) for operation, time, _ in frames if config.mirror]
    examples = frames + [example for example in mirrors if _lines(*example, vocabulary)]
    answer_numbers = {answer: number for number, answer in enumerate(vocabulary.answers)}
    names = list(vocabulary.answers.values())
    categories = torch.tensor([names.index(category) for category in names])

    def make_batch(indices: list[int]) -> Batch:
        chosen = [examples[index] for index in indices]
        scenes = [operation.scenes.scene(time, mirrored=mirrored) for operation, time, mirrored in chosen]
        lines = [_lines(*example, vocabulary) for example in chosen]
        return batch_of(scenes, [[question for question, _ in own] for own in lines], vocabulary) | {
            "answers": torch.tensor([answer_numbers[answer] for own in lines for _, answer in own]),
            "whereabouts": torch.from_numpy(np.stack([vocabulary.whereabouts(own) for own in lines])),
        }

    def loss_of(prepared: nn.Module, batch: Batch) -> Tensor:
        output = prepared(batch)
        if config.iar_loss:
            loss = iar_loss(output.answers, batch["answers"], categories.to(output.answers.device))
        else:
            loss = functional.cross_entropy(output.answers, batch["answers"])
        return loss + _locator_loss(output, batch)

    with seeded(config.seed):
        network = AnswerNetwork(config, encoder, vocabulary)
        some = frames[:: -(-len(frames) // _FRAMES_FOR_MOMENTS)]
        images = torch.stack([operation.scenes.image(time) for operation, time, _ in some])
        network.mean, network.spread = _moments(images)
        fit(
            network, weights=torch.ones(len(examples)), make_batch=make_batch, loss_of=loss_of, config=config, task=task
        )
    return network


def _locator_loss(output: Output, batch: Batch) -> Tensor:
    """It shares no weight with SFN-ESVQA, so each learns as if alone."""
    own, known = output.located.isfinite().any(1), ~batch["whereabouts"].isnan()
    choosing = functional.cross_entropy(output.located[own], batch["answers"][own], reduction="sum")
    seen, truth = output.whereabouts[known], batch["whereabouts"][known]
    detecting = functional.binary_cross_entropy_with_logits(seen, truth, reduction="sum")
    return choosing / own.sum().clamp(min=1) + _DETECTION_WEIGHT * detecting / known.sum().clamp(min=1)


def _lines(operation: Operation, time: float, mirrored: bool, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    lines = [(line.question, line.answer) for line in operation.by_time[time]]
    return [pair for line in lines if (pair := vocabulary.mirrored(*line))] if mirrored else lines


def _moments(images: Tensor) -> tuple[Tensor, Tensor]:
    """Grid cells share theirs, so that an instrument looks the same wherever it is."""
    mean = images.mean(0)
    mean[SUMMARY_TOKENS:] = mean[SUMMARY_TOKENS:].mean(0)
    variance = (images - mean).square().mean(0)
    variance[SUMMARY_TOKENS:] = variance[SUMMARY_TOKENS:].mean(0)
    return mean, floored_spread(variance)
