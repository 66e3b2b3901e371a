"""The tests, builds, type checks and linters that failed and have not passed since."""

from harness.base.shapes import CallStep, Check, Step
from harness.session.summary import FailedCheck, Summary

_MOST_KEPT = 8
_FORGOTTEN_AFTER = 6  # prompts in which nobody ran it again


def advance(summary: Summary, step: Step) -> None:
    failed = summary["failed_checks"]
    if step["kind"] == "call" and step["outcome"] not in ("denied", "refused"):
        for check in step["checks"]:
            _note(summary, step, check)
    elif step["kind"] == "prompt":
        summary["failed_checks"] = [each for each in failed if summary["turn"] - each["turn"] < _FORGOTTEN_AFTER]
    elif step["kind"] == "rewind":
        summary["failed_checks"] = [each for each in failed if each["turn"] <= summary["turn"]]


def _note(summary: Summary, step: CallStep, check: Check) -> None:
    if check["passed"] is None:
        return
    # Whatever its verdict, a run says all there is to say of an earlier one that it covers. A subagent's steps
    # are folded apart from its parent's, so they may come out of order.
    kept = [each for each in summary["failed_checks"] if each["ts"] > step["ts"] or not _covers(check, each)]
    if check["passed"]:
        summary["passed_turn"] = summary["turn"]
    else:
        failure: FailedCheck = {
            "words": check["words"],
            "folder": check["folder"],
            "ts": step["ts"],
            "turn": summary["turn"],
        }
        kept.insert(0, failure)
    summary["failed_checks"] = kept[:_MOST_KEPT]


def _covers(check: Check, failure: FailedCheck) -> bool:
    from harness.shell.checks import covers

    return covers(check, {"words": failure["words"], "folder": failure["folder"], "passed": False})
