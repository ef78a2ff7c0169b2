"""Train an answer model, and calibrate it on operations that it has not seen."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from scrubline._answers.config import PRESETS
from scrubline._answers.fitting import Operation, fit_network
from scrubline._answers.generating import questions_of
from scrubline._answers.model import AnswerCalibration, AnswerCard, AnswerModel, Floats, HeldOutScores
from scrubline._answers.scenes import Scenes
from scrubline._answers.trials import Trial, categories_of, model_scores, question_only_scores
from scrubline._answers.vocabulary import Vocabulary
from scrubline._datasets import Case, Dataset, load_dataset
from scrubline._features import FeatureStore, resolve_encoder
from scrubline._options import ReadOptions, TrainingOptions
from scrubline._training import Calibration, configure, require_writable, split_folds, warn_of_copies

_CALIBRATION_FOLDS = 3
# Calibration may soften a model freely, but one clean held-out operation must not make it much surer.
_TEMPERATURES = (0.7, 30.0)


class AnswerTrainer:
    def __init__(self, options: TrainingOptions) -> None:
        self._options = options
        self._config = configure(PRESETS, options)
        self._store = FeatureStore(resolve_encoder(options.init, self._config.image_size, self._config.cached_grid))

    def encode(self, cases: Sequence[Case]) -> list[Operation]:
        store, fps = self._store, self._options.fps
        operations = [encode_case(case, Scenes(case.recording, store, fps, self._config), store, fps) for case in cases]
        warn_of_copies({operation.name: operation.digest for operation in operations})
        return operations

    def train(self, operations: Sequence[Operation], task: str = "Training") -> AnswerModel:
        if self._config.mirror:
            for operation in operations:
                operation.scenes.prepare(list(operation.by_time), mirrored=True)
        model = self._fit(operations, task)
        if not self._config.calibrate or len(operations) < 2:
            return model
        # One fold only, since each costs as much as the model itself.
        *_, (training, held_out) = split_folds(operations, min(_CALIBRATION_FOLDS, len(operations)))
        second = self._fit(training, f"{task}: calibration")
        trials = [Trial.of(second, operation) for operation in held_out]
        findings = {"calibration": _calibrate(trials, model.card.vocabulary), "cross_validated": _scores(trials)}
        return AnswerModel(model.card.model_copy(update=findings), model.network)

    def _fit(self, operations: Sequence[Operation], task: str) -> AnswerModel:
        card = AnswerCard(
            preset=self._options.preset,
            config=self._config,
            encoder=self._store.spec,
            fps=self._options.fps,
            vocabulary=Vocabulary.learn(question for operation in operations for question in operation.questions),
            trained_on={operation.name: operation.digest for operation in operations},
        )
        return AnswerModel(card, fit_network(operations, card.vocabulary, card.config, card.encoder, task))


def train_answers(
    dataset_path: Path, folder: Path, options: TrainingOptions, hold_out: Sequence[str], reading: ReadOptions
) -> AnswerCard:
    require_writable(folder)
    dataset = load_dataset(dataset_path, reading)
    cases = answerable_cases(dataset)
    held_out = dataset.held_out(hold_out, cases)
    trainer = AnswerTrainer(options)
    operations = trainer.encode(cases)
    model = trainer.train([operation for operation in operations if operation.name not in held_out])
    if trials := [Trial.of(model, operation) for operation in operations if operation.name in held_out]:
        model = AnswerModel(model.card.model_copy(update={"held_out": _scores(trials)}), model.network)
    model.save(folder)
    return model.card


def answerable_cases(dataset: Dataset, only: Sequence[str] = ()) -> list[Case]:
    return dataset.having(
        lambda case: bool(case.questions or case.timeline or case.instruments),
        only,
        "no questions, and no labels to make them from. Put NAME.questions.csv, NAME.instruments.csv or NAME.csv "
        "beside a recording.",
    )


def encode_case(case: Case, scenes: Scenes, store: FeatureStore, fps: float) -> Operation:
    return Operation.of(scenes, store.digest(case.recording), questions_of(case, fps))


def _scores(trials: Sequence[Trial]) -> HeldOutScores:
    replies, categories = [reply for trial in trials for reply in trial.replies()], categories_of(trials)
    return HeldOutScores(
        recordings=tuple(trial.operation.name for trial in trials),
        scores=model_scores(replies, categories),
        question_only_scores=question_only_scores(replies, categories),
    )


def _calibrate(trials: Sequence[Trial], vocabulary: Vocabulary) -> AnswerCalibration | None:
    """`trials` are one model's. `vocabulary` is that of the model to be calibrated, which may know more."""
    model = trials[0].model
    numbers = {answer: number for number, answer in enumerate(model.card.vocabulary.answers)}
    lines = [line for trial in trials for line in trial.lines]
    logits = np.concatenate([trial.logits.product for trial in trials])
    truth = np.array([numbers.get(line.answer, -1) for line in lines])
    # An answer that this model could not have given says nothing about one that can.
    fair = (truth >= 0) & np.isfinite(logits[np.arange(len(lines)), truth])
    if not fair.any():
        return None
    categories = np.array([vocabulary.questions[line.question] for line in lines])
    temperatures = {}
    for category in dict.fromkeys(vocabulary.questions.values()):
        own = fair & (categories == category)
        temperatures[category] = fit_temperature(*(part[own if own.any() else fair] for part in (logits, truth)))

    cues = np.concatenate([trial.in_view_logits.ravel() for trial in trials])[:, None]
    shown = np.concatenate([trial.in_view.ravel() for trial in trials])
    in_view = Calibration.fit(cues, shown, np.ones(len(shown))) if 0 < shown.sum() < len(shown) else None
    return AnswerCalibration(temperatures=temperatures, in_view=in_view)


def fit_temperature(logits: Floats, truth: np.ndarray) -> float:
    def loss(log_temperature: float) -> float:
        return -float(log_softmax(logits / np.exp(log_temperature), axis=1)[np.arange(len(truth)), truth].mean())

    return float(np.exp(minimize_scalar(loss, bounds=np.log(_TEMPERATURES), method="bounded").x))
