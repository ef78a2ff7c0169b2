"""The demo command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from scrubline import _api
from scrubline._cli.steps import show_training
from scrubline._cli.terminal import out, show_table, show_timeline
from scrubline._errors import ScrublineError
from scrubline._files import MODEL_FOLDER
from scrubline._labels import format_time
from scrubline._options import TrainingOptions

app = typer.Typer()

# Drawings need neither full-size frames nor a full schedule.
_STEP_TRAINING = TrainingOptions(max_steps=80, settings={"image_size": 112})


@app.command()
def demo(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("scrubline-demo")) -> None:
    """Draw synthetic operations, train on four and analyse a fifth."""
    from scrubline._demo import STEPS, make_operations
    from scrubline._metrics import score_steps

    out.print("These operations are synthetic: they show that Scrubline runs, not how accurate it is.\n")
    unseen, script = make_operations(folder)
    model = folder / MODEL_FOLDER
    card = _api.train_steps(folder, model, training=_STEP_TRAINING)
    show_training(card, model)

    (analysis,) = _api.analyze(unseen, model, model / "predictions")
    if analysis.timeline is None:
        raise ScrublineError(analysis.error)
    accuracy = score_steps([(script.timeline, analysis.timeline)]).accuracy
    out.print(f"\n{unseen.name}, which the model has not seen: {accuracy:.0f} % of its time is right", style="bold")
    steps = list(dict.fromkeys([*STEPS, *card["steps"]]))
    show_timeline({"truth": script.timeline, "predicted": analysis.timeline}, steps)
    rows = [
        (
            f"{steps.index(run.step) + 1} {run.step}",
            format_time(run.start),
            format_time(run.end),
            f"{run.confidence:.0%}",
        )
        for run in analysis.timeline.segments
    ]
    show_table(("step", "start", "end", "confidence"), rows)
