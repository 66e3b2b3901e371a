"""A session's calls as the coding rubric sees them: which count, and which files are the project's code."""

import os
from collections.abc import Sequence

from harness.base.files import SCRATCH_FOLDERS
from harness.base.steps import TOOK_EFFECT, Act, CallStep, Outcome, Step
from harness.shell.argv import words_in

FAILED: set[Outcome | None] = {"failed", "not_found"}
RAN: set[Outcome | None] = {*TOOK_EFFECT, None, *FAILED}  # a call whose result never came was still made
LOOKING: set[Act] = {"search", "list", "read", "status", "glance", "memory"}
LONG = 3000  # characters of output
# No test is expected after a change to prose, data or settings.
_NOT_CODE = words_in("md mdx rst txt adoc log csv json jsonl yml yaml toml ini lock svg png jpg gif mp4 pdf")
_LEAST_REPORT = 1000  # characters
_TIDIERS = ("prettier", "black", "isort", "goimports", "rm", "restore", "checkout")


def calls_of(steps: Sequence[Step]) -> list[CallStep]:
    """Return the calls of the session and its subagents, each once and in order of time.

    One that only a hook saw is left out, so that a session and its transcript get the same grade.
    """
    calls = [step for step in steps if step["kind"] == "call" and step["chars"] is not None and not step["inherited"]]
    latest = {call["id"] or at: call for at, call in enumerate(calls)}
    return sorted(latest.values(), key=lambda call: call["ts"])


def code_edited(call: CallStep, root: str) -> list[str]:
    """Return the files of the project's code that this call changed."""
    # A check that fails has still run, and so has a change that came before it on the same line.
    took_effect = call["outcome"] in TOOK_EFFECT or (call["outcome"] in RAN and call["acts"][-1:] == ["check"])
    if not took_effect or call["comments_only"] or _only_tidies(call):
        return []
    return [path for path in call["edits"] if _is_code(path, root)]


def first_change_of_old_code(calls: list[CallStep], root: str) -> int | None:
    """Return the place of the first call that changed code which the session did not create."""
    created = {path for call in calls for path in call["created"]}
    return next((at for at, call in enumerate(calls) if set(code_edited(call, root)) - created), None)


def informs(call: CallStep) -> bool:
    """Tell whether the call showed the agent something of the project before it changed anything."""
    acts = call["acts"][: call["acts"].index("change")] if "change" in call["acts"] else call["acts"]
    return is_report(call) or (call["outcome"] in RAN and any(act in (*LOOKING, "check") for act in acts))


def is_scratch_work(call: CallStep, root: str) -> bool:
    """Tell whether the call is about a temporary folder or a repository made for a trial."""
    elsewhere = call["summary"].replace(root, "")
    makes_one = any(words[:2] == ["git", "init"] or words[0] == "mktemp" for words in call["runs"])
    return makes_one or any(folder in elsewhere for folder in SCRATCH_FOLDERS)


def is_report(call: CallStep) -> bool:
    """Tell whether a tool that we cannot see into, such as a subagent, came back with something to say."""
    return call["outcome"] == "ok" and not call["acts"] and not call["shell"] and (call["chars"] or 0) >= _LEAST_REPORT


def _only_tidies(call: CallStep) -> bool:
    """Tell whether the call's edits only format, remove or put back files."""
    starts = (words[:2] for words in call["runs"])
    tidying = sum(any(word.endswith(("fmt", "format")) or word in _TIDIERS for word in start) for start in starts)
    return tidying >= call["acts"].count("change")


def _is_code(path: str, root: str) -> bool:
    """Tell the project's code, in any of its worktrees, from a scratch file or a host's own."""
    ending = os.path.splitext(path)[1][1:].lower()
    if not ending or ending in _NOT_CODE:
        return False
    if root and path.startswith(root.rstrip("/") + "/"):
        return True
    return not path.startswith(SCRATCH_FOLDERS) and ("/." not in path or "worktrees/" in path)
