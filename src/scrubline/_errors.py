"""What Scrubline tells a user when their input is at fault."""

import warnings


class ScrublineError(Exception):
    """A fault that the user can mend. The message names the file and the cause."""


class ScrublineWarning(UserWarning):
    """Something that the user should know about a job that still goes on."""


def warn(message: str) -> None:
    warnings.warn(message, ScrublineWarning, stacklevel=3)
