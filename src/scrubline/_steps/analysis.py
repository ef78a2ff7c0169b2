"""Write timelines for recordings."""

from collections.abc import Sequence
from pathlib import Path

from scrubline._errors import ScrublineError, warn
from scrubline._figures import draw_prediction
from scrubline._files import write_atomically
from scrubline._labels import Timeline, write_prediction, write_vtt
from scrubline._options import ReadOptions
from scrubline._results import Analysis
from scrubline._steps.model import StepModel
from scrubline._video import Recording, gather_recordings


def analyze(paths: Sequence[Path], folder: Path, output: Path, online: bool, reading: ReadOptions) -> list[Analysis]:
    """A recording that fails does not stop the others."""
    model = StepModel.load(folder)
    recordings = gather_recordings(paths, reading)
    if not recordings:
        raise ScrublineError(f"{', '.join(map(str, paths))}: no videos, and no folders of numbered images")
    if model.card.calibration is None:
        warn(f"{folder}: confidence is uncalibrated, since no operation could be held out in training")
    analyses = []
    for recording in recordings:
        try:
            analyses.append(Analysis(recording.name, _analyze_one(recording, model, output, online)))
        except (ScrublineError, OSError) as error:
            analyses.append(Analysis(recording.name, None, str(error)))
    return analyses


def _analyze_one(recording: Recording, model: StepModel, output: Path, online: bool) -> Timeline:
    table, chapters, ribbon = (output / f"{recording.name}{suffix}" for suffix in (".csv", ".vtt", ".png"))
    if ribbon.resolve() in (path.resolve() for path in recording.files):
        raise ScrublineError(f"{ribbon}: the ribbon would replace the recording; choose another folder with -o")
    prediction = model.predict(recording, online=online)
    # First, since it refuses to replace a person's labels.
    write_prediction(table, prediction.timeline)
    write_vtt(chapters, prediction.timeline)
    figure = draw_prediction(
        recording.name,
        prediction.timeline,
        model.card.steps,
        (prediction.times, prediction.confidence),
        calibrated=model.card.calibration is not None,
    )
    write_atomically(ribbon, figure)
    return prediction.timeline
