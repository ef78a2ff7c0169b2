"""Splits by operation."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from scrubline._errors import ScrublineError

Operation = TypeVar("Operation")


def split_folds(operations: Sequence[Operation], count: int) -> Iterator[tuple[list[Operation], list[Operation]]]:
    """Training and held-out operations of each fold. Operations are dealt out in turn, so each is held out once."""
    for fold in range(count):
        training = [operation for index, operation in enumerate(operations) if index % count != fold]
        yield training, list(operations[fold::count])


def require_folds(count: int, operations: int, dataset: Path) -> None:
    if not 2 <= count <= operations:
        raise ScrublineError(
            f"{dataset}: --folds is {count}; it must be at least 2, and at most the labelled operations ({operations})"
        )
