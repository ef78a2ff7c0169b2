"""What is kept of one frame."""

import numpy as np

from scrubline._features.source import EncoderSpec

ROWS_VERSION = 1
"""Raise it when a row's content changes, so that old cache entries are passed over."""
THUMBNAIL_SIZE = 56
SUMMARY_TOKENS = 4


def row_type(spec: EncoderSpec) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("time", "<f8"),
            # Grey, for comparing frames and for telling blank ones.
            ("thumbnail", "u1", (THUMBNAIL_SIZE, THUMBNAIL_SIZE)),
            # Class token and patch spread of the last layer, then of the layer two thirds up.
            ("summary", "<f2", (SUMMARY_TOKENS, spec.width)),
            # The last layer's patches, row by row.
            ("grid", "<f2", (spec.grid**2, spec.width)),
        ]
    )
