"""Keeping the operations that a model is scored on apart from those that it learns from."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from scrubline._errors import ScrublineError, warn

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


def warn_of_copies(digests: Mapping[str, str]) -> None:
    first_names: dict[str, str] = {}
    for name, digest in digests.items():
        if (first := first_names.setdefault(digest, name)) != name:
            warn(f"{name} is a copy of {first}, so held-out scores will be too high; remove one")


def warn_of_training_data(names: Sequence[str]) -> None:
    if names:
        warn(f"the model was trained on {', '.join(names)}, so these scores say nothing about new operations")
