"""Timing calls that are too short to time one by one."""

import math
import time
from collections.abc import Callable


def race(*calls: Callable[[], object]) -> list[float]:
    """The best seconds of each call. They take turns, so that a busy moment of the machine slows them all."""

    def mean(call: Callable[[], object], count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        return (time.perf_counter() - start) / count

    counts = [math.ceil(0.004 / min(mean(call, 1), mean(call, 1))) for call in calls]
    rounds = [[mean(call, count) for call, count in zip(calls, counts, strict=True)] for _ in range(7)]
    return [min(times) for times in zip(*rounds, strict=True)]


def spelt(seconds: float) -> str:
    """A time to three digits."""
    return f"{seconds * 1e6:.3g} µs" if seconds < 9.995e-4 else f"{seconds * 1e3:.3g} ms"
