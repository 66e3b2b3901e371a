"""Where the work stands: the last answer and what it left open, the plan, and the files."""

from harness.base.shapes import TOOK_EFFECT, CallStep, LabelStep, PlanStep, Step
from harness.base.text import one_line
from harness.session import quoting
from harness.session.folds import exchanges
from harness.session.summary import Answer, Summary

_MOST_EDITED = 40
_MOST_READ = 16
_MOST_PLANNED = 50


def advance(summary: Summary, step: Step) -> None:
    if step["kind"] == "prompt":
        note_prompt(summary, quoting.prompt_line(step["text"]), step["ts"])
    elif step["kind"] == "reply":
        note_reply(summary, quoting.of_reply(step["text"], step["ts"]), final=step["final"])
    elif step["kind"] == "nudge":
        summary["nudged"] = True
    elif step["kind"] == "call":
        _call(summary, step)
    elif step["kind"] == "plan":
        _plan(summary, step)
    elif step["kind"] == "label":
        _label(summary, step)
    elif step["kind"] == "rewind":
        _rewind(summary)


def note_prompt(summary: Summary, text: str, ts: str) -> None:
    """Open a turn. Its exchange has been added already."""
    exchange = summary["exchanges"][-1]
    opens = summary["task_turn"] == summary["turn"]
    is_side_question = exchange["role"] == "question" and not opens
    # What the agent left open outlasts one side question.
    if not is_side_question or summary["asked"]:
        summary["question"] = ""
        summary["said_next"] = summary["said_next"] if exchange["role"] == "go-on" else ""
    if opens:
        summary["reply"] = ""
    summary["asked"] = is_side_question
    summary["prompt"] = text
    summary["prompt_ts"] = ts
    summary["prompts"] += 1
    summary["nudged"] = False
    summary["in_turn"] = True


def note_reply(summary: Summary, answer: Answer, *, final: bool = True) -> None:
    summary["last_said"] = answer["text"]
    summary["in_turn"] = not final
    if not answer["text"] or summary["nudged"]:
        return
    summary["reply"] = answer["text"]
    summary["reply_turn"] = summary["turn"]
    exchanges.note_answer(summary, answer, final=final)
    if final and answer["question"]:
        summary["question"] = answer["question"]
        summary["question_turn"] = summary["turn"]
    if answer["next"] or not summary["asked"]:
        summary["said_next"] = answer["next"]


def _call(summary: Summary, step: CallStep) -> None:
    if not step["inherited"] and not step["again"]:
        summary["calls"] += 1
        if step["outcome"] == "refused":
            summary["corrections"] += 1
    if not step["agent"] and not step["again"] and not summary["nudged"]:
        summary["in_turn"] = True
        if summary["question_turn"] == summary["turn"] or step["edits"]:  # it went on without an answer
            summary["question"] = ""
    if step["outcome"] not in TOOK_EFFECT:
        return
    if step["reads"] and not step["agent"]:
        summary["read"] = list(dict.fromkeys([*step["reads"], *summary["read"]]))[:_MOST_READ]
    if step["edits"] or "change" in step["acts"] or "commit" in step["acts"]:
        summary["edited"] = list(dict.fromkeys([*step["edits"], *summary["edited"]]))[:_MOST_EDITED]
        summary["changes"] += 1
        summary["edit_ts"] = max(summary["edit_ts"], step["ts"])


def _plan(summary: Summary, step: PlanStep) -> None:
    plan = {} if step["replace"] else summary["plan"]
    for key, (text, status) in step["items"].items():
        earlier_text, earlier_status = plan.get(key, ["", "pending"])
        plan[key] = [text or earlier_text, status or earlier_status]
    still_open = [(key, [text, status]) for key, (text, status) in plan.items() if text and _is_open(status)]
    summary["plan"] = dict(still_open[:_MOST_PLANNED])
    summary["plan_turn"] = summary["turn"]


def _is_open(status: str) -> bool:
    return status in ("pending", "in_progress")


def _label(summary: Summary, step: LabelStep) -> None:
    if step["label"] == "recap":
        summary["recap"] = one_line(step["text"], 600)
        summary["recap_turn"] = summary["turn"]
    elif step["label"] == "title":
        summary["host_title"] = one_line(step["text"], 120)
    elif step["label"] == "name":
        summary["name"] = one_line(step["text"], 120)


def _rewind(summary: Summary) -> None:
    """Forget what the dropped turns left behind."""
    still_edited = {path for exchange in summary["exchanges"] for path in exchange["edited"]}
    summary["edited"] = [path for path in summary["edited"] if path in still_edited]
    summary["read"] = []
    summary["reply"] = ""
    summary["question"] = ""
    summary["said_next"] = ""
    summary["in_turn"] = False
    if summary["plan_turn"] > summary["turn"]:
        summary["plan"] = {}
    if summary["recap_turn"] > summary["turn"]:
        summary["recap"] = ""
