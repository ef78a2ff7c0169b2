"""An answer model's output on operations with known answers, and its scores."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from scrubline._answers.fitting import Operation
from scrubline._answers.locator import ANYWHERE
from scrubline._answers.model import AnswerModel, Floats, Logits
from scrubline._labels import Question
from scrubline._metrics import score_answers
from scrubline._progress import track

_FRAMES_AT_ONCE = 32


@dataclass(frozen=True)
class Trial:
    model: AnswerModel
    operation: Operation
    lines: list[Question]
    logits: Logits
    in_view_logits: Floats
    in_view: NDArray[np.bool_]
    """Both frames × instruments, for the frames whose questions tell what is in view."""

    @classmethod
    def of(cls, model: AnswerModel, operation: Operation) -> Self:
        times, vocabulary = list(operation.by_time), model.card.vocabulary
        logits, detections = [], []
        starts = range(0, len(times), _FRAMES_AT_ONCE)
        for start in track(starts, f"Answering {operation.name}", len(starts)):
            own = times[start : start + _FRAMES_AT_ONCE]
            scenes = [operation.scenes.scene(time) for time in own]
            logits.append(model.logits(scenes, [[line.question for line in operation.by_time[time]] for time in own]))
            detections.append(model.in_view_logits(torch.stack([scene.image for scene in scenes])))
        frames = ([(line.question, line.answer) for line in lines] for lines in operation.by_time.values())
        shown = np.stack([vocabulary.whereabouts(lines)[:, ANYWHERE] for lines in frames])
        known = ~np.isnan(shown).any(1)
        joined = Logits(*map(np.concatenate, zip(*logits, strict=True)))
        return cls(model, operation, operation.questions, joined, np.concatenate(detections)[known], shown[known] > 0)

    @property
    def questions(self) -> list[str]:
        return [line.question for line in self.lines]

    def replies(self) -> list["Reply"]:
        vocabulary, answers = self.model.card.vocabulary, list(self.model.card.vocabulary.answers)
        probabilities = self.model.probabilities(self.logits, self.questions)
        return [
            Reply(
                recording=self.operation.name,
                line=line,
                category=line.category or vocabulary.questions.get(line.question, "unknown"),
                answer=answers[own.argmax()],
                confidence=float(own.max()),
                sfn=answers[sfn.argmax()],
                unmasked=answers[unmasked.argmax()],
                question_only=vocabulary.usual_answer(line.question),
            )
            for line, own, _, sfn, unmasked in zip(self.lines, probabilities, *self.logits, strict=True)
        ]


@dataclass(frozen=True, slots=True)
class Reply:
    recording: str
    line: Question
    category: str
    answer: str
    confidence: float
    sfn: str
    """SFN-ESVQA's own answer, without the locator."""
    unmasked: str
    question_only: str


def categories_of(trials: Sequence[Trial]) -> dict[str, str]:
    """Each answer's category, also for answers that no model was trained on."""
    categories = {line.answer: line.category for trial in trials for line in trial.lines if line.category}
    for trial in trials:
        categories |= trial.model.card.vocabulary.answers
    return categories


def model_scores(replies: Sequence[Reply], categories: dict[str, str], *, sfn: bool = False) -> dict[str, float | None]:
    """The irrelevant answer rate is SFN-ESVQA's without the mask, which would make it 0."""
    truth = [reply.line.answer for reply in replies]
    masked = score_answers(truth, [reply.sfn if sfn else reply.answer for reply in replies], categories)
    unmasked = score_answers(truth, [reply.unmasked for reply in replies], categories)
    return asdict(masked) | {
        "irrelevant_answer_rate": unmasked.irrelevant_answer_rate,
        "irrelevant_answer_rate_masked": masked.irrelevant_answer_rate,
    }


def question_only_scores(replies: Sequence[Reply], categories: dict[str, str]) -> dict[str, float | None]:
    truth = [reply.line.answer for reply in replies]
    return asdict(score_answers(truth, [reply.question_only for reply in replies], categories))
