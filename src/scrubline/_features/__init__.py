"""From pixels to the cached features that every model reads."""

from scrubline._features.cache import Cache, Table
from scrubline._features.rows import SUMMARY_TOKENS
from scrubline._features.source import EncoderSpec, resolve_encoder
from scrubline._features.store import FeatureStore, pool_grid

__all__ = ["SUMMARY_TOKENS", "Cache", "EncoderSpec", "FeatureStore", "Table", "pool_grid", "resolve_encoder"]
