"""Timelines and the files that hold labels."""

from scrubline._labels.records import NO_INSTRUMENT, InstrumentUse, Question
from scrubline._labels.timeline import UNLABELLED, Segment, Timeline, merge_runs, step_indices

__all__ = [
    "NO_INSTRUMENT",
    "UNLABELLED",
    "InstrumentUse",
    "Question",
    "Segment",
    "Timeline",
    "merge_runs",
    "step_indices",
]
