"""The errors that hooks have logged, since a host shows none of them."""

from typing import cast

from harness.base import clock, jsonl
from harness.install.shapes import Finding, HookError
from harness.project import health
from harness.project.paths import Project

_MOST_SHOWN = 10
_BLANK = HookError(ts="", where="", cause="", harmless=False)


def recent(project: Project) -> list[HookError]:
    """Return the errors of the last day, each cause once."""
    rows = jsonl.read(health.error_log(None)) + jsonl.read(health.error_log(project))
    errors = [cast(HookError, {**_BLANK, **row}) for row in rows]
    since = clock.ago(clock.DAY)
    by_cause = {error["cause"]: error for error in errors if error["ts"] > since}
    return list(by_cause.values())[-_MOST_SHOWN:]


def finding(error: HookError) -> Finding:
    to_the_second = error["ts"][:19]
    return Finding(
        what=f"Hook error at {to_the_second}Z ({error['where']}): {error['cause']}",
        fix="Remove the cause, then run `harness doctor --clear`.",
    )
