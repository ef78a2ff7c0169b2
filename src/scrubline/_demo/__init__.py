"""Synthetic operations for trying Scrubline without any recordings."""

from scrubline._demo.folder import make_operations
from scrubline._demo.script import STEPS

__all__ = ["STEPS", "make_operations"]
