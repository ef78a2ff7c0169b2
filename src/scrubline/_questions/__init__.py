"""Questions in free text, answered from a timeline or routed to an answer model."""

from scrubline._questions.responding import MAX_QUESTION_LENGTH, respond, suggest
from scrubline._questions.trained import instruments_named, known_instruments
from scrubline._questions.types import Answer, FrameAnswer, FrameReader, Sources

__all__ = [
    "MAX_QUESTION_LENGTH",
    "Answer",
    "FrameAnswer",
    "FrameReader",
    "Sources",
    "instruments_named",
    "known_instruments",
    "respond",
    "suggest",
]
