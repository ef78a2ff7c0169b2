"""Recordings, sampled by time."""
