"""Questions in free text, answered from a timeline or routed to an answer model."""

from scrubline._questions.types import Answer, FrameAnswer, FrameReader, Sources

__all__ = ["Answer", "FrameAnswer", "FrameReader", "Sources"]
