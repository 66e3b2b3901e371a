"""The fold over steps: what a session has done so far, in a bounded size."""

from __future__ import annotations

from harness.session import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.base.shapes import Json, Step

_MOST_FILES, _MOST_FAILING, _MOST_NAMES, _RATE_TURNS = 40, 5, 200, 6


def blank() -> Json:
    texts = ("started", "updated", "objective", "follow_up", "task_ts", "prompt", "prompt_ts", "reply", "edit_ts")
    counters = ("prompts", "calls", "changes", "corrections", "compactions", "spent", "chars", "survived")
    lists = ("edited", "failing", "skills", "docs", "turn_starts")
    return dict.fromkeys(texts, "") | dict.fromkeys(counters, 0) | {name: [] for name in lists} | {"plan": {}}


def fold(steps: Iterable[Step]) -> Json:
    summary = blank()
    for step in steps:
        advance(summary, step)
    return summary


def advance(summary: Json, step: Step) -> None:
    if ts := step.get("ts"):
        summary["started"], summary["updated"] = summary["started"] or ts, max(summary["updated"], ts)
    summary["chars"] += step.get("chars", 0)
    _BY_KIND[step["kind"]](summary, step)


def _session(summary: Json, step: Step) -> None:
    summary["first_cwd"] = summary.get("first_cwd") or step.get("cwd")
    if step.get("model") != summary.get("named_model"):
        summary["named_model"] = summary["model"] = step.get("model")
        summary["survived"] = 0
    summary.update({key: value for key, value in step.items() if key not in ("kind", "ts", "model")})


def _prompt(summary: Json, step: Step) -> None:
    text, ts = step["text"], step.get("ts", "")
    summary.update(prompt=text, prompt_ts=ts, prompts=summary["prompts"] + 1, nudged=False)
    if summary.get("used"):
        summary["turn_starts"] = [*summary["turn_starts"], summary["used"]][-_RATE_TURNS:]
    role = tasks.role_of(text)
    summary["asked"] = role == "question"
    if role == "task" or (role == "question" and not summary["objective"]):
        summary.update(objective=text, follow_up="", task_ts=ts, reply="", said_next="", asked=False)
    elif role != "go-on":
        summary["follow_up"] = " / ".join(filter(None, [summary["follow_up"].rpartition(" / ")[2], text]))


def _reply(summary: Json, step: Step) -> None:
    summary["last_said"] = step["text"]
    if step["text"] and not summary.get("nudged"):
        summary["reply"] = step["text"]
        summary["said_next"] = step.get("next") or (summary.get("said_next", "") if summary.get("asked") else "")


def _nudge(summary: Json, step: Step) -> None:
    summary["nudged"] = True


def _call(summary: Json, step: Step) -> None:
    summary["calls"] += 1
    outcome, runs = step["outcome"], step.get("runs", [])
    if outcome == "refused":
        summary["corrections"] += 1
    elif outcome == "ok":
        if edits := step.get("edits"):
            summary["edited"] = list(dict.fromkeys([*edits, *summary["edited"]]))[:_MOST_FILES]
        if edits or "change" in step["acts"] or "commit" in step["acts"]:
            summary.update(changes=summary["changes"] + 1, edit_ts=step.get("ts", ""))
            if summary.get("asked"):  # a question that leads to a change was a task
                summary.update(objective=summary["prompt"], follow_up="", task_ts=summary["prompt_ts"], asked=False)
    if outcome == "ok" and not step.get("failing"):
        summary["failing"] = [item for item in summary["failing"] if not _settles(runs, item["runs"])]
    elif outcome not in ("denied", "refused") and runs:
        others = [item for item in summary["failing"] if item["runs"] != runs]
        summary["failing"] = [{"command": step["summary"], "runs": runs}, *others][:_MOST_FAILING]


def _settles(passed: list[list[str]], failed: list[list[str]]) -> bool:
    """`pytest` passing settles a failed `pytest -x tests/a.py`, but not the other way round."""

    def core(words: list[str]) -> list[str]:
        return [word for word in words if not word.startswith("-")]

    return any(core(failed[-1])[: len(core(words))] == core(words) for words in passed)


def _plan(summary: Json, step: Step) -> None:
    plan = {} if step.get("replace") else summary["plan"]
    for key, (text, status) in step["items"].items():
        earlier = plan.get(key, ["", "pending"])
        plan[key] = [text or earlier[0], status or earlier[1]]
    still_open = [(key, item) for key, item in plan.items() if item[0] and item[1] in ("pending", "in_progress")]
    summary.update(plan=dict(still_open[:50]), plan_ts=step.get("ts", ""))


def _skill(summary: Json, step: Step) -> None:
    summary["skills"] = list(dict.fromkeys([*summary["skills"], step["skill"]]))[:_MOST_NAMES]


def _doc(summary: Json, step: Step) -> None:
    summary["docs"] = sorted({*summary["docs"], step["doc"]})[:_MOST_NAMES]


def _tokens(summary: Json, step: Step) -> None:
    summary["spent"] += step.get("spent", 0)
    if "used" not in step:
        return
    if (model := step.get("model")) and not (summary.get("model") or "").startswith(model):
        summary.update(model=model, survived=0)
    # The host has sent another request without compacting, so its point lies above the earlier count.
    # A compaction may log its own request too, so that is known only one count later.
    summary["survived"] = max(summary["survived"], summary.get("previous") or 0)
    summary.update(previous=summary.get("used"), used=step["used"])


def _compaction(summary: Json, step: Step) -> None:
    summary.update(compactions=summary["compactions"] + 1, used=step.get("used"), previous=None, turn_starts=[])
    if step.get("auto") and step.get("before"):
        summary["compacted_at"] = step["before"]


_BY_KIND = {
    "session": _session,
    "prompt": _prompt,
    "reply": _reply,
    "nudge": _nudge,
    "call": _call,
    "plan": _plan,
    "skill": _skill,
    "doc": _doc,
    "tokens": _tokens,
    "compaction": _compaction,
}
