"""The questions, answers and words that an answer model knows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

from pydantic import BaseModel, ConfigDict
from scipy.cluster.hierarchy import DisjointSet

from scrubline._labels import Question
from scrubline._questions import instruments_named, known_instruments

MAX_WORDS = 30
PADDING, UNKNOWN = 0, 1
_WORD = re.compile(r"\w+")
_FILLERS = frozenset(
    {"the", "a", "an", "is", "are", "of", "in", "this", "surgical", "image", "shown", "used", "located"}
)
_SIDE = re.compile(r"(?<![a-z])(left|right)(?![a-z])", re.IGNORECASE)
_CORNER = re.compile(r"(top|bottom|upper|lower)[-_ ](left|right)|(left|right)[-_ ](top|bottom)", re.IGNORECASE)
_OTHER_SIDE = {"left": "right", "right": "left", "Left": "Right", "Right": "Left", "LEFT": "RIGHT", "RIGHT": "LEFT"}


class Vocabulary(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    questions: dict[str, str]
    """Each one's category."""
    answers: dict[str, str]
    """Each one's category, in the order of the network's logits."""
    seen_answers: dict[str, tuple[str, ...]]
    """Each question's answers in training, the most frequent first."""
    instruments: tuple[str, ...]
    words: tuple[str, ...]
    """Those that the network reads. Fillers are left out unless two questions would then read alike."""

    @classmethod
    def learn(cls, examples: Iterable[Question]) -> Self:
        lines = Counter((example.question, example.answer, example.category) for example in examples)
        lines = Counter(dict(sorted(lines.items(), key=lambda line: line[0][:2])))
        inferred = _inferred_categories(lines)
        questions: dict[str, str] = {}
        answers: dict[str, str] = {}
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (question, answer, category), count in lines.most_common():
            questions.setdefault(question, category or inferred[question])
            answers.setdefault(answer, category or inferred[question])
            seen[question][answer] += count
        return cls(
            questions=questions,
            answers=answers,
            seen_answers={question: tuple(answer for answer, _ in own.most_common()) for question, own in seen.items()},
            instruments=known_instruments(questions, answers),
            words=_telling_words(questions),
        )

    def word_ids(self, question: str) -> list[int]:
        return [self._word_ids[word] for word in _words(question) if word in self._word_ids][:MAX_WORDS] or [UNKNOWN]

    def relevant(self, question: str) -> list[bool]:
        """For each answer, whether it is of the question's category. To an unknown question all are."""
        if question not in self.questions:
            return [True] * len(self.answers)
        own, seen = self.questions[question], set(self.seen_answers[question])
        return [category == own or answer in seen for answer, category in self.answers.items()]

    def usual_answer(self, question: str) -> str:
        """The baseline that never looks at a picture."""
        return self.seen_answers.get(question, tuple(self.answers))[0]

    def mirrored(self, question: str, answer: str) -> tuple[str, str] | None:
        """The pair for the mirror image. None if it is unknown, or names a side that is no corner (a left artery)."""
        if any(_SIDE.search(_CORNER.sub("", text)) for text in (question, answer)):
            return None
        question, answer = (_SIDE.sub(lambda side: _OTHER_SIDE.get(side[0], ""), text) for text in (question, answer))
        return (question, answer) if question in self.questions and answer in self.answers else None

    def in_view(self, lines: Sequence[Question]) -> list[bool] | None:
        """For each instrument, whether one frame's questions and answers show it. None if they do not tell."""
        named: set[str | None] = set()
        for line in lines:
            named.add(line.answer)
            if line.answer.casefold() not in ("no", "false", "none"):
                named.add(self._named.get(line.question))
        shown = [instrument in named for instrument in self.instruments]
        return shown if any(shown) or "zero" in named else None

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, UNKNOWN + 1)}

    @cached_property
    def _named(self) -> dict[str, str | None]:
        return instruments_named(self.questions, self.answers)


def _words(question: str) -> list[str]:
    return _WORD.findall(question.casefold())


def _telling_words(questions: Iterable[str]) -> tuple[str, ...]:
    whole = {tuple(_words(question)) for question in questions}
    short = {tuple(word for word in words if word not in _FILLERS) for words in whole}
    return tuple(sorted({word for words in (short if len(short) == len(whole) else whole) for word in words}))


def _inferred_categories(lines: Iterable[tuple[str, str, str | None]]) -> dict[str, str]:
    """Questions that share an answer are of one category: one that a line states, or else a numbered one."""
    lines = list(lines)
    groups = DisjointSet()
    for question, answer, _ in lines:
        groups.add(("question", question))
        groups.add(("answer", answer))
        groups.merge(("question", question), ("answer", answer))
    names = {groups["question", question]: category for question, _, category in lines if category}
    stated = len(names)
    return {
        question: names.setdefault(groups["question", question], f"kind {len(names) - stated + 1}")
        for question, _, _ in lines
    }
