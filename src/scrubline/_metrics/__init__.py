"""Scores of timelines and of answers, in per cent. docs/scores.md defines them."""

from scrubline._metrics.answers import AnswerScores, score_answers
from scrubline._metrics.pairing import read_pairs
from scrubline._metrics.steps import PROTOCOLS, StepScores, confusion_seconds, score_steps

__all__ = ["PROTOCOLS", "AnswerScores", "StepScores", "confusion_seconds", "read_pairs", "score_answers", "score_steps"]
