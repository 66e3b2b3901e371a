"""Telling linear work from quadratic work, on a machine of any speed."""

import gc
import time

FACTOR = 16
# Linear work grows by FACTOR, and quadratic work by its square.
LINEAR = FACTOR * 5


def growth(function, make_input, size):
    """Return how many times the CPU time grows when the input grows by FACTOR."""
    small = _cpu_time(function, make_input(size))
    large = _cpu_time(function, make_input(size * FACTOR))
    return large / small


def _cpu_time(function, argument):
    times = []
    gc.disable()
    try:
        for _ in range(3):
            start = time.thread_time_ns()
            function(argument)
            times.append(time.thread_time_ns() - start)
    finally:
        gc.enable()
    return min(times)
