"""Whole processes' time and memory."""

import os
import subprocess
import sys
import tempfile
import time


def measure(*command: object) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(list(map(str, command)), stdout=output, stderr=output).pid, 0)
        if status:
            output.seek(0)
            sys.exit(output.read())
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def scrubline(*arguments: object) -> tuple[float, float]:
    return measure(sys.executable, "-m", "scrubline", *arguments)
