"""Running the cases on the hosts that are on PATH."""

import subprocess
import time
from collections.abc import Callable, Iterator

from harness.base import HarnessError, UsageError
from harness.test_bed import global_cases, memory_cases, scratch, wiring_cases
from harness.test_bed.script import Failure
from harness.test_bed.shapes import CaseResult, Status
from harness.test_bed.stage import Skipped, Stage, skip_unless_present

CASES: dict[str, Callable[[Stage], None]] = {
    "T1": wiring_cases.install,
    "T2": memory_cases.scratchpad,
    "T3": memory_cases.recall,
    "T4": memory_cases.archive,
    "T5": memory_cases.compaction,
    "T6": wiring_cases.budget,
    "T7": memory_cases.handoff,
    "T8": wiring_cases.guard,
    "T9": global_cases.everywhere,
}


def run(names: list[str], hosts: list[str]) -> Iterator[CaseResult]:
    """Check the names at once, and run each case as its result is asked for. No names means every case."""
    chosen = [name.upper() for name in names] or list(CASES)
    for name in chosen:
        if name not in CASES:
            raise UsageError(f"There is no case {name}. The cases are {', '.join(CASES)}.")
    return (run_case(name, host) for name in chosen for host in hosts)


def run_case(name: str, host: str, broken_hook: str = "") -> CaseResult:
    case = CASES[name]
    started = time.monotonic()
    skipped_steps: list[str] = []
    status, detail = _attempt(case, host, broken_hook, skipped_steps)
    return CaseResult(
        case=name,
        title=case.__name__,
        host=host,
        status=status,
        detail=detail,
        skipped_steps=skipped_steps,
        seconds=round(time.monotonic() - started, 1),
    )


def _attempt(
    case: Callable[[Stage], None], host: str, broken_hook: str, skipped_steps: list[str]
) -> tuple[Status, str]:
    try:
        skip_unless_present(host)
        with scratch.fresh() as place:
            case(Stage(place, host, broken_hook, skipped_steps))
    except Skipped as reason:
        return "skipped", str(reason)
    except (Failure, HarnessError) as failure:
        return "failed", str(failure)
    except (OSError, LookupError, ValueError, subprocess.SubprocessError) as error:
        return "failed", f"the host did not behave as scripted ({type(error).__name__}: {error})"
    return "passed", ""
