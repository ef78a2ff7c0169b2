"""Train a step model, and calibrate it on operations that it has not seen."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.stats import t as student

from scrubline._datasets import Case, Dataset, load_dataset
from scrubline._errors import ScrublineError, warn
from scrubline._features import FeatureStore, resolve_encoder
from scrubline._labels import UNLABELLED, Timeline
from scrubline._metrics import score_steps
from scrubline._options import ReadOptions, TrainingOptions
from scrubline._steps.clock import clock_timeline
from scrubline._steps.config import PRESETS
from scrubline._steps.decoder import Decoder
from scrubline._steps.fitting import Operation, fit_network
from scrubline._steps.grammar import Grammar
from scrubline._steps.model import HeldOutScores, StepCard, StepModel, TrainingRecording
from scrubline._steps.network import Logits, step_tokens
from scrubline._training import Calibration, configure, require_writable, split_folds, warn_of_copies

_SHARES = (0.25, 0.5, 1.0)
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Trial:
    """A model's output on one operation."""

    model: StepModel
    operation: Operation
    logits: Logits

    @classmethod
    def of(cls, model: StepModel, operation: Operation) -> "Trial":
        return cls(model, operation, model.network.score(operation.tokens.split(1024)))

    def timeline(self, *, online: bool = False) -> Timeline:
        return self.model.decode(self.logits, self.operation.times, self.operation.duration, online=online).timeline

    def clock(self) -> Timeline:
        return clock_timeline(self.model, self.operation.times, self.operation.duration)

    def with_share(self, share: float) -> "Trial":
        return Trial(_with_share(self.model, share), self.operation, self.logits)


class StepTrainer:
    def __init__(self, options: TrainingOptions) -> None:
        self._options = options
        self._config = configure(PRESETS, options)
        self._store = FeatureStore(resolve_encoder(options.init, self._config.image_size, self._config.cached_grid))

    def encode(self, cases: Sequence[Case]) -> list[Operation]:
        operations = [encode_case(case, self._store, self._options.fps, self._config.grid) for case in cases]
        warn_of_copies({operation.name: operation.digest for operation in operations})
        return operations

    def train(self, operations: Sequence[Operation], order: Sequence[str], task: str = "Training") -> StepModel:
        model = self._fit(operations, order, task)
        if missing := [step for step in order if step not in model.card.steps]:
            warn(f"no training sample shows {', '.join(map(repr, missing))}, so the model will never predict that")
        trials = self._cross_validate(operations, order, task)
        if not trials:
            return model
        share = _best_share(trials) if self._config.correction_share is None else self._config.correction_share
        trials = [trial.with_share(share) for trial in trials]
        findings = {
            "calibration": _calibrate(trials, online=False),
            "online_calibration": _calibrate(trials, online=True),
            "cross_validated": held_out_scores(trials),
        }
        return StepModel(_with_share(model, share).card.model_copy(update=findings), model.network)

    def _cross_validate(self, operations: Sequence[Operation], order: Sequence[str], task: str) -> list[Trial]:
        folds = min(self._config.calibration_folds, len(operations))
        trials = []
        for fold, (training, held_out) in enumerate(split_folds(operations, folds), 1):
            if len(_learnable(training, order)) >= 2:
                model = self._fit(training, order, f"{task}: calibration {fold} of {folds}")
                trials += [Trial.of(model, operation) for operation in held_out]
        return trials

    def _fit(self, operations: Sequence[Operation], order: Sequence[str], task: str) -> StepModel:
        steps = _learnable(operations, order)
        if len(steps) < 2:
            names = ", ".join(operation.name for operation in operations)
            raise ScrublineError(f"{names}: only {steps[0]!r} is labelled; training needs at least two steps")
        network = fit_network(operations, steps, self._config, task)
        mean_frames = torch.stack([operation.tokens.float().mean(0) for operation in operations])
        decoder = Decoder(
            fps=self._options.fps,
            grammar=Grammar.learn([operation.timeline for operation in operations], steps),
            usual_logits=tuple(network.frame_logits(network.standardise(mean_frames)).mean(0).tolist()),
            correction_share=self._config.correction_share or 0,
        )
        card = StepCard(
            steps=steps,
            preset=self._options.preset,
            config=self._config,
            encoder=self._store.spec,
            decoder=decoder,
            trained_on=tuple(_describe(operation, steps) for operation in operations),
        )
        return StepModel(card, network)


def train_steps(
    dataset_path: Path, folder: Path, options: TrainingOptions, hold_out: Sequence[str], reading: ReadOptions
) -> StepCard:
    require_writable(folder)
    dataset = load_dataset(dataset_path, reading)
    cases = labelled_cases(dataset)
    held_out = dataset.held_out(hold_out, cases)
    trainer = StepTrainer(options)
    operations = trainer.encode(cases)
    model = trainer.train([operation for operation in operations if operation.name not in held_out], dataset.steps)
    if trials := [Trial.of(model, operation) for operation in operations if operation.name in held_out]:
        model = StepModel(model.card.model_copy(update={"held_out": held_out_scores(trials)}), model.network)
    model.save(folder)
    return model.card


def labelled_cases(dataset: Dataset, only: Sequence[str] = ()) -> list[Case]:
    lack = "no step labels. Put NAME.csv, with the columns start,end,step, beside a recording."
    return dataset.having(lambda case: bool(case.timeline and case.timeline.segments), only, lack)


def encode_case(case: Case, store: FeatureStore, fps: float, grid: int) -> Operation:
    assert case.timeline
    recording = case.recording
    table = store.sampled(recording, fps)
    times, tokens = table.column("time").astype(np.float64), torch.cat(list(step_tokens(table, grid)))
    operation = Operation(case.name, store.digest(recording), recording.duration, case.timeline, times, tokens)
    if not operation.sampled_steps():
        raise ScrublineError(f"{recording.path}: at {fps:g} samples a second, none falls in a labelled stretch")
    return operation


def held_out_scores(trials: Sequence[Trial]) -> HeldOutScores:
    return HeldOutScores(
        recordings=tuple(trial.operation.name for trial in trials),
        scores=asdict(score_steps([(trial.operation.timeline, trial.timeline()) for trial in trials])),
        clock_scores=asdict(score_steps([(trial.operation.timeline, trial.clock()) for trial in trials])),
    )


def _learnable(operations: Sequence[Operation], order: Sequence[str]) -> tuple[str, ...]:
    sampled = set().union(*(operation.sampled_steps() for operation in operations))
    return tuple(step for step in order if step in sampled)


def _describe(operation: Operation, steps: Sequence[str]) -> TrainingRecording:
    labels = tuple((run.start, run.end, run.step) for run in operation.timeline.segments if run.step in steps)
    return TrainingRecording(name=operation.name, digest=operation.digest, duration=operation.duration, labels=labels)


def _with_share(model: StepModel, share: float) -> StepModel:
    decoder = model.card.decoder.model_copy(update={"correction_share": share})
    return StepModel(model.card.model_copy(update={"decoder": decoder}), model.network)


def _best_share(trials: Sequence[Trial]) -> float:
    """The share of GLSFormer's correction with the surest gain in a paired t-test over operations, or none.

    On a few operations GLSFormer often just learns the patients, so it has to earn its place.
    """

    def accuracy(trial: Trial, share: float) -> float:
        return score_steps([(trial.operation.timeline, trial.with_share(share).timeline())]).accuracy

    if len(trials) < 2:
        return 0.0
    without = np.array([accuracy(trial, 0) for trial in trials])
    margin = student.isf(_SIGNIFICANCE, len(trials) - 1) / np.sqrt(len(trials))
    sure_gains = {0.0: 0.0}
    for share in _SHARES:
        gains = np.array([accuracy(trial, share) for trial in trials]) - without
        sure_gains[share] = gains.mean() - margin * gains.std(ddof=1)
    return max(sure_gains, key=sure_gains.__getitem__)


def _calibrate(trials: Sequence[Trial], *, online: bool) -> Calibration:
    cues, right, weights = [], [], []
    for trial in trials:
        decoding = trial.model.decoding(trial.logits, trial.operation.times, online=online)
        truth = trial.operation.labels(trial.model.card.steps)
        labelled = truth != UNLABELLED
        cues.append(decoding.cues[labelled])
        right.append((decoding.steps == truth)[labelled])
        weights.append(np.full(labelled.sum(), 1 / labelled.sum()))
    return Calibration.fit(np.concatenate(cues), np.concatenate(right), np.concatenate(weights))
