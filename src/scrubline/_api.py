"""The public functions. Each imports its job when called, so that `import scrubline` does not import torch."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from scrubline import _labels
from scrubline._errors import ScrublineError, warn
from scrubline._files import write_atomically
from scrubline._labels import Timeline
from scrubline._options import DEFAULT_READING, DEFAULT_TRAINING, ReadOptions, TrainingOptions
from scrubline._processes import is_main_process
from scrubline._questions import Answer
from scrubline._results import Analysis

AnyPath = str | PathLike[str]


def read_timeline(path: AnyPath, *, reading: ReadOptions = DEFAULT_READING) -> Timeline:
    """The steps in a label file of any known format, or in a prediction."""
    return _labels.read_timeline(Path(path), reading)


def train_steps(
    dataset: AnyPath,
    model: AnyPath,
    *,
    hold_out: Sequence[str] = (),
    training: TrainingOptions = DEFAULT_TRAINING,
    reading: ReadOptions = DEFAULT_READING,
    resume: bool = False,
) -> dict[str, Any]:
    """Train a step model into the folder `model`, and return its description, as in steps.json."""
    from scrubline import _steps

    card = _steps.train_steps(Path(dataset), Path(model), training, _names(hold_out), reading, resume)
    return card.model_dump(mode="json")


def analyze(
    recordings: AnyPath | Sequence[AnyPath],
    model: AnyPath,
    output: AnyPath,
    *,
    online: bool = False,
    reading: ReadOptions = DEFAULT_READING,
    ray: str | None = None,
) -> list[Analysis]:
    """Write NAME.csv, NAME.vtt and NAME.png for each recording, unless they are current.

    One that fails does not stop the others. `ray` is `local`, or the address of a Ray cluster.
    """
    from scrubline import _archive

    paths = [recordings] if isinstance(recordings, str | PathLike) else recordings
    return _archive.analyze([Path(path) for path in paths], Path(model), Path(output), online, reading, ray)


def evaluate_steps(
    dataset: AnyPath,
    *,
    model: AnyPath | None = None,
    folds: int | None = None,
    only: Sequence[str] = (),
    online: bool = False,
    predictions: AnyPath | None = None,
    figure: AnyPath | None = None,
    training: TrainingOptions = DEFAULT_TRAINING,
    reading: ReadOptions = DEFAULT_READING,
) -> dict[str, Any]:
    """Score `model`, or cross-validate `training` in `folds` folds. Returns what `evaluate steps --json` prints."""
    _check_evaluation(model, folds, training)
    _check_output(predictions, b"recording,start,end,step,confidence")
    _check_output(figure, b"\x89PNG")
    from scrubline import _steps

    if model is None:
        evaluation = _steps.evaluate_folds(Path(dataset), folds or 0, training, _names(only), online, reading)
    else:
        evaluation = _steps.evaluate_model(Path(dataset), Path(model), _names(only), online, reading)
    if predictions and is_main_process():
        write_atomically(Path(predictions), evaluation.predictions_csv())
    if figure and is_main_process():
        write_atomically(Path(figure), evaluation.figure())
    return evaluation.summary()


def train_answers(
    dataset: AnyPath,
    model: AnyPath,
    *,
    hold_out: Sequence[str] = (),
    training: TrainingOptions = DEFAULT_TRAINING,
    reading: ReadOptions = DEFAULT_READING,
    resume: bool = False,
) -> dict[str, Any]:
    """Train an answer model into the folder `model`, and return its description, as in answers.json."""
    from scrubline import _answers

    card = _answers.train_answers(Path(dataset), Path(model), training, _names(hold_out), reading, resume)
    return card.model_dump(mode="json")


def evaluate_answers(
    dataset: AnyPath,
    *,
    model: AnyPath | None = None,
    folds: int | None = None,
    only: Sequence[str] = (),
    predictions: AnyPath | None = None,
    training: TrainingOptions = DEFAULT_TRAINING,
    reading: ReadOptions = DEFAULT_READING,
) -> dict[str, Any]:
    """Score `model`, or cross-validate `training` in `folds` folds. Returns what `evaluate answers --json` prints."""
    _check_evaluation(model, folds, training)
    _check_output(predictions, b"recording,time,question,answer\n")
    from scrubline import _answers

    if model is None:
        evaluation = _answers.evaluate_folds(Path(dataset), folds or 0, training, _names(only), reading)
    else:
        evaluation = _answers.evaluate_model(Path(dataset), Path(model), _names(only), reading)
    if predictions and is_main_process():
        write_atomically(Path(predictions), evaluation.predictions_csv())
    return evaluation.summary()


def reproduce(
    paper: str,
    dataset: AnyPath,
    output: AnyPath,
    *,
    repeats: int | None = None,
    hold_out: Sequence[str] = (),
    training: TrainingOptions = DEFAULT_TRAINING,
    reading: ReadOptions = DEFAULT_READING,
) -> dict[str, Any]:
    """Run the protocol of `glsformer` or `sfn-esvqa`, or what is left of it. Returns what results.json holds."""
    from scrubline import _reproduction

    return _reproduction.reproduce(paper, Path(dataset), Path(output), repeats, _names(hold_out), training, reading)


def ask(
    recording: AnyPath,
    questions: Sequence[str],
    *,
    at: float | None = None,
    model: AnyPath | None = None,
    timeline: AnyPath | None = None,
    cases: AnyPath | None = None,
    reading: ReadOptions = DEFAULT_READING,
) -> list[Answer]:
    """Answer questions in free text about the moment `at`, in seconds, or about the whole operation."""
    from scrubline._asking import ask

    optional = (None if path is None else Path(path) for path in (model, timeline, cases))
    model, timeline, cases = optional
    return ask(Path(recording), _names(questions), at, model, timeline, cases, reading)


def _names(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _check_evaluation(model: AnyPath | None, folds: int | None, training: TrainingOptions) -> None:
    if (model is None) == (folds is None):
        raise ScrublineError("give either --model, to score a model, or --folds, to cross-validate")
    if model is not None and training != DEFAULT_TRAINING:
        warn("a model keeps the rate and settings that it was trained with, so the training flags have no effect")


def _check_output(path: AnyPath | None, opening: bytes) -> None:
    """A mistyped path must not cost a recording or its labels, so only a file of the same kind is replaced."""
    if path and Path(path).exists():
        with Path(path).open("rb") as file:
            if file.read(len(opening)) not in (opening, b""):
                raise ScrublineError(f"{path}: holds something else, and is left as it is; choose another name")
