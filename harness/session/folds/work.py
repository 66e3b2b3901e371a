"""Where the work stands: its objective, the last answer, the plan, the files and what fails."""

from __future__ import annotations

from harness.session import gist, tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import CallStep, PlanStep, Step
    from harness.session.shapes import Failure, Work

_MOST_FILES = 40
_MOST_FAILING = 5
_MOST_PLANNED = 50


def advance(work: Work, step: Step) -> None:
    if step["kind"] == "prompt":
        note_prompt(work, gist.prompt_line(step["text"]), step["ts"])
    elif step["kind"] == "reply":
        note_reply(work, gist.reply_gist(step["text"]), gist.announced_next(step["text"]))
    elif step["kind"] == "nudge":
        work["nudged"] = True
    elif step["kind"] == "call":
        _call(work, step)
    elif step["kind"] == "plan":
        _plan(work, step)


def note_prompt(work: Work, text: str, ts: str) -> None:
    work["prompt"] = text
    work["prompt_ts"] = ts
    work["prompts"] += 1
    work["nudged"] = False
    role = tasks.role_of(text)
    work["asked"] = role == "question"
    if role == "task" or (role == "question" and not work["objective"]):
        _take_prompt_as_task(work)
        work["reply"] = ""
        work["said_next"] = ""
    elif role != "go-on":
        earlier = work["follow_up"].rpartition(" / ")[2]
        work["follow_up"] = f"{earlier} / {text}" if earlier else text


def note_reply(work: Work, text: str, announced: str) -> None:
    work["last_said"] = text
    if not text or work["nudged"]:
        return
    work["reply"] = text
    if announced or not work["asked"]:
        work["said_next"] = announced


def _take_prompt_as_task(work: Work) -> None:
    work["objective"] = work["prompt"]
    work["follow_up"] = ""
    work["task_ts"] = work["prompt_ts"]
    work["asked"] = False


def _call(work: Work, step: CallStep) -> None:
    work["calls"] += 1
    if step["outcome"] == "refused":
        work["corrections"] += 1
    if step["outcome"] == "ok":
        _change(work, step)
    if step["outcome"] == "ok" and not step["failing"]:
        work["failing"] = [failure for failure in work["failing"] if not _settles(step["runs"], failure["runs"])]
    elif step["outcome"] not in ("denied", "refused") and step["runs"]:
        latest: Failure = {"command": step["summary"], "runs": step["runs"]}
        others = [failure for failure in work["failing"] if failure["runs"] != step["runs"]]
        work["failing"] = [latest, *others][:_MOST_FAILING]


def _change(work: Work, step: CallStep) -> None:
    if not (step["edits"] or "change" in step["acts"] or "commit" in step["acts"]):
        return
    work["edited"] = list(dict.fromkeys([*step["edits"], *work["edited"]]))[:_MOST_FILES]
    work["changes"] += 1
    work["edit_ts"] = step["ts"]
    if work["asked"]:  # a question that leads to a change was a task
        _take_prompt_as_task(work)


def _settles(passed: list[list[str]], failed: list[list[str]]) -> bool:
    """`pytest` passing settles a failed `pytest -x tests/a.py`, but not the other way round."""
    failed_core = _without_options(failed[-1])
    return any(failed_core[: len(core)] == core for core in map(_without_options, passed))


def _without_options(words: list[str]) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def _plan(work: Work, step: PlanStep) -> None:
    plan = {} if step["replace"] else work["plan"]
    for key, (text, status) in step["items"].items():
        earlier_text, earlier_status = plan.get(key, ["", "pending"])
        plan[key] = [text or earlier_text, status or earlier_status]
    still_open = [(key, [text, status]) for key, (text, status) in plan.items() if text and _is_open(status)]
    work["plan"] = dict(still_open[:_MOST_PLANNED])
    work["plan_ts"] = step["ts"]


def _is_open(status: str) -> bool:
    return status in ("pending", "in_progress")
