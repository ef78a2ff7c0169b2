"""From recordings to what every model reads: cached features or pixels, and the pretrained networks."""

from scrubline._features.cache import Cache, Table
from scrubline._features.encoder import normalise
from scrubline._features.rows import SUMMARY_TOKENS
from scrubline._features.source import EncoderSpec, encoder_folder, resolve_encoder
from scrubline._features.store import FeatureStore, PixelStore, Store, pool_grid

__all__ = [
    "SUMMARY_TOKENS",
    "Cache",
    "EncoderSpec",
    "FeatureStore",
    "PixelStore",
    "Store",
    "Table",
    "encoder_folder",
    "normalise",
    "pool_grid",
    "resolve_encoder",
]
