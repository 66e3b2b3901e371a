"""Measuring the time and the memory of a command."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from harness.test_bed.scratch import Scratch

_FLOOR = [sys.executable, "-c", "import json"]
_REPEATS = 3
_PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""
_PEAK_UNITS_PER_MB = 1024 * 1024 if sys.platform == "darwin" else 1024


@dataclass
class Job:
    label: str
    target: float | None
    command: list[str]
    prepare: Callable[[], str] = str  # not timed; returns the input


@dataclass
class Timing:
    ratios: dict[str, float]  # each job's median, against the floor that ran just before it
    floor: float  # seconds


def against_floor(place: Scratch, jobs: dict[str, Job], rounds: int) -> Timing:
    """Run the jobs in turn, after one round that only fills the caches."""
    for job in jobs.values():
        seconds(place, job.command, job.prepare())
    ratios: dict[str, list[float]] = {name: [] for name in jobs}
    floors = []
    for _ in range(rounds):
        for name, job in jobs.items():
            stdin = job.prepare()
            floor = seconds(place, _FLOOR)
            floors.append(floor)
            ratios[name].append(seconds(place, job.command, stdin) / floor)
    return Timing({name: median(found) for name, found in ratios.items()}, median(floors))


def seconds(place: Scratch, command: list[str], stdin: str = "") -> float:
    """Return how long one run takes. It has no timeout, with which the wait for its exit would poll."""
    started = time.perf_counter()
    subprocess.run(
        command, cwd=place.project, env=place.variables, input=stdin.encode(), capture_output=True, check=True
    )
    return time.perf_counter() - started


def median_seconds(action: Callable[[], object]) -> float:
    times = []
    for _ in range(_REPEATS):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return median(times)


def peak_mb(place: Scratch, command: list[str], stdin: str = "") -> float:
    """Return the most memory that the command, or a process under it, held."""
    done = place.run(sys.executable, "-c", _PRINT_PEAK, *command, stdin=stdin)
    return int(done.stderr.split()[-1]) / _PEAK_UNITS_PER_MB
