"""Find the steps of a surgical recording and ask it questions, on your own computer.

The names below are the whole public API. Every module whose name starts with an underscore is private.
"""

from scrubline._api import (
    analyze,
    ask,
    evaluate_answers,
    evaluate_steps,
    read_timeline,
    reproduce,
    train_answers,
    train_steps,
)
from scrubline._errors import ScrublineError, ScrublineWarning
from scrubline._labels import Segment, Timeline
from scrubline._options import ReadOptions, TrainingOptions
from scrubline._questions import Answer
from scrubline._results import Analysis

__all__ = [
    "Analysis",
    "Answer",
    "ReadOptions",
    "ScrublineError",
    "ScrublineWarning",
    "Segment",
    "Timeline",
    "TrainingOptions",
    "analyze",
    "ask",
    "evaluate_answers",
    "evaluate_steps",
    "read_timeline",
    "reproduce",
    "train_answers",
    "train_steps",
]
