"""Synthetic operations for trying Scrubline without any recordings."""

from scrubline._demo.folder import make_operations

__all__ = ["make_operations"]
