"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrubline._errors import ScrublineError
from scrubline._options import TrainingOptions

_READING = "Reading"

Join = Annotated[
    bool, Option("--join", help="The videos of each folder are parts of one recording.", rich_help_panel=_READING)
]
ImageFps = Annotated[float, Option(help="Images a second in a folder of numbered images.", rich_help_panel=_READING)]
LabelFps = Annotated[
    float | None, Option(help="Frame rate of label files that count frames and give none.", rich_help_panel=_READING)
]
Track = Annotated[
    str | None, Option(help="The tier with the steps, in label files that have several.", rich_help_panel=_READING)
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

_TRAINING = "Training"

Preset = Annotated[str, Option(help="The network's size and schedule.", rich_help_panel=_TRAINING)]
Fps = Annotated[float, Option(help="Samples a second.", rich_help_panel=_TRAINING)]
Seed = Annotated[int, Option(help="The same seed gives the same model.", rich_help_panel=_TRAINING)]
MaxSteps = Annotated[int | None, Option(help="Optimiser steps.", rich_help_panel=_TRAINING)]
BatchSize = Annotated[int | None, Option(help="Examples in each step.", rich_help_panel=_TRAINING)]
Init = Annotated[
    str | None, Option(metavar="HUB_ID_OR_DIR", help="The frame encoder, a ViT.", rich_help_panel=_TRAINING)
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting.", rich_help_panel=_TRAINING)
]

DatasetFolder = Annotated[Path, Argument(help="A folder of recordings with their labels.")]
NewModel = Annotated[Path, Option("--output", "-o", help="The model folder to write.")]
HoldOut = Annotated[list[str] | None, Option(metavar="NAME", help="Score on this recording instead of training on it.")]
ScoredModel = Annotated[Path | None, Option("--model", help="The model folder to score.")]
Folds = Annotated[int | None, Option(help="Train and score this many models, split by operation.")]
Only = Annotated[list[str] | None, Option(metavar="NAME", help="Score only this recording.")]
Predictions = Annotated[Path | None, Option(metavar="FILE", help="Write the predictions to this CSV file.")]


def training_options(
    preset: str,
    fps: float,
    seed: int,
    max_steps: int | None,
    batch_size: int | None,
    init: str | None,
    settings: list[str] | None,
) -> TrainingOptions:
    changes = {}
    for setting in settings or []:
        key, equals, value = setting.partition("=")
        if not equals:
            raise ScrublineError(f"--set {setting}: write it as KEY=VALUE")
        changes[key.strip().replace("-", "_")] = value.strip()
    return TrainingOptions(
        preset=preset, fps=fps, seed=seed, max_steps=max_steps, batch_size=batch_size, init=init, settings=changes
    )
