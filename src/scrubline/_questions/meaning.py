"""What the grammar cannot settle, and the sentence encoder can."""

from collections.abc import Mapping

import numpy as np

from scrubline._questions.encoder import embed
from scrubline._questions.parsing import Reading
from scrubline._questions.vocabulary import PLACE, QUANTITIES, Cue

_COVERED = (
    "what step of the operation is this",
    "which phase of the surgery are we looking at",
    "what is the surgeon doing at the moment",
    "what comes next in the operation",
    "how many instruments are visible in the image",
    "count the tools on the screen",
    "which instrument is in the top left of the image",
    "what is that tool in the middle of the screen",
    "name the thing in the bottom right corner",
    "where is the instrument in the image",
    "which part of the screen is the tip of the instrument in",
    "is the instrument in view",
    "what is the instrument doing",
    "which organ is being operated on",
)
_BEYOND = (
    "what is the instrument made of",
    "is the instrument touching the organ",
)
_SAME_QUESTION = 0.7
_NEAR_QUESTION = 0.55
_SAME_WORD = 0.6
_EXACT = PLACE | QUANTITIES | Cue.WHERE | Cue.NOT | Cue.BEFORE | Cue.AFTER


def is_only_chat(reading: Reading) -> bool:
    """Whether the unknown words leave the question what the grammar took it for."""
    vector = embed([reading.text])[0]
    return bool((embed(_COVERED) @ vector).max() > (embed(_BEYOND) @ vector).max())


def nearest_trained(reading: Reading, free: Mapping[str, Reading]) -> tuple[str | None, bool]:
    """The trained question nearest in meaning, if any is near, and whether it is near enough to be the same."""
    fitting = [index for index, own in enumerate(free.values()) if _exact_parts(own) == _exact_parts(reading)]
    if not fitting:
        return None, False
    questions = list(free)
    vectors = embed([reading.text, *reading.content])
    scores = embed([own.text for own in free.values()])[fitting] @ vectors[0]
    question = questions[fitting[int(np.argmax(scores))]]
    if scores.max() < _NEAR_QUESTION:
        return None, False
    # Sentences that differ in one noun are close, so each word of substance needs its like in the other.
    own = free[question].content
    if not (own and reading.content):
        return question, bool(scores.max() >= _SAME_QUESTION and own == reading.content)
    alike = vectors[1:] @ embed(own).T >= _SAME_WORD
    return question, bool(alike.any(axis=0).all() and alike.any(axis=1).all())


def _exact_parts(reading: Reading) -> tuple[Cue, frozenset[tuple[str, ...]]]:
    return reading.cues & _EXACT, frozenset(m.names for m in reading.mentions if m.sort == "instrument")
