"""Questions in free text, answered from a timeline or routed to an answer model."""

from scrubline._questions.responding import MAX_QUESTION_LENGTH, respond, suggest
from scrubline._questions.trained import asks_which_instrument, instruments_named, known_instruments, place_named
from scrubline._questions.types import Answer, FrameAnswer, FrameReader, Sources

__all__ = [
    "MAX_QUESTION_LENGTH",
    "Answer",
    "FrameAnswer",
    "FrameReader",
    "Sources",
    "asks_which_instrument",
    "instruments_named",
    "known_instruments",
    "place_named",
    "respond",
    "suggest",
]
