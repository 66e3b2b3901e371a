"""Running the cases on the hosts that are on PATH."""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator

from harness.base.errors import HarnessError, UsageError
from harness.base.shapes import Json
from harness.test_bed import memory_cases, scratch, wiring_cases
from harness.test_bed.script import Failure
from harness.test_bed.stage import Skipped, Stage

CASES: dict[str, Callable[[Stage], None]] = {
    "T1": wiring_cases.install,
    "T2": memory_cases.scratchpad,
    "T3": memory_cases.recall,
    "T4": memory_cases.archive,
    "T5": memory_cases.compaction,
    "T6": wiring_cases.budget,
    "T7": memory_cases.handoff,
    "T8": wiring_cases.guard,
}


def run(names: list[str], hosts: list[str]) -> Iterator[Json]:
    names = [name.upper() for name in names] or list(CASES)
    if unknown := [name for name in names if name not in CASES]:
        raise UsageError(f"There is no case {unknown[0]}. The cases are {', '.join(CASES)}.")
    return (run_case(name, host) for name in names for host in hosts)


def run_case(name: str, host: str, broken_hook: str = "") -> Json:
    started, status, detail = time.monotonic(), "passed", ""
    try:
        if not shutil.which(host):
            raise Skipped(f"`{host}` is not on PATH")
        with scratch.fresh() as place:
            CASES[name](Stage(place, host, broken_hook))
    except Skipped as reason:
        status, detail = "skipped", str(reason)
    except (Failure, HarnessError) as failure:
        status, detail = "failed", str(failure)
    except (OSError, LookupError, ValueError, subprocess.SubprocessError) as error:
        status, detail = "failed", f"the host did not behave as scripted ({type(error).__name__}: {error})"
    result = {"case": name, "title": CASES[name].__name__, "host": host, "status": status, "detail": detail}
    return result | {"seconds": round(time.monotonic() - started, 1)}
