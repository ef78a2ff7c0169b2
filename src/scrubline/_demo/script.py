"""What happens in a synthetic operation. The procedure is made up."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scrubline._labels import NO_INSTRUMENT, InstrumentUse, Segment, Timeline

# The two inspections are drawn alike: only what came before tells them apart.
_STEPS = {
    "Access": ((4, 14), ()),
    "Dissection": ((12, 44), ("hook", "grasper")),
    "First inspection": ((6, 20), ("grasper",)),
    "Clipping": ((8, 24), ("clipper", "grasper")),
    "Rinsing": ((8, 30), ("irrigator",)),
    "Final inspection": ((6, 20), ("grasper",)),
}
STEPS = tuple(_STEPS)
PLACES = {
    "top-left": (0.24, 0.26),
    "top-right": (0.76, 0.26),
    "centre": (0.5, 0.5),
    "bottom-left": (0.24, 0.74),
    "bottom-right": (0.76, 0.74),
}
"""Shares of the picture's width and height."""
_SECONDS_IN_ONE_PLACE = 4


@dataclass(frozen=True)
class Script:
    timeline: Timeline
    instruments: tuple[InstrumentUse, ...]


def write_script(random: np.random.Generator) -> Script:
    segments, uses, start = [], [], 0
    for step, (seconds, instruments) in _STEPS.items():
        end = start + int(random.integers(*seconds))
        segments.append(Segment(start, end, step))
        if not instruments:
            uses.append(InstrumentUse(start, end, NO_INSTRUMENT))
        for arrives, leaves in pairwise([*range(start, end, _SECONDS_IN_ONE_PLACE), end]):
            places = random.permutation(list(PLACES))
            uses += [
                InstrumentUse(arrives, leaves, name, str(place))
                for name, place in zip(instruments, places, strict=False)
            ]
        start = end
    return Script(Timeline(tuple(segments)), tuple(uses))
