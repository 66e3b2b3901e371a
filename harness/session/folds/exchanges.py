"""The last prompts, each with what the agent did about it. The objective is composed from them."""

from harness.base.shapes import TOOK_EFFECT, CallStep, PromptOrigin, Step
from harness.base.text import one_line
from harness.session import pasted, pieces, prose, quoting, tasks
from harness.session.summary import Answer, Asked, Exchange, Summary

_MOST_KEPT = 20
_MOST_SUBJECTS = 90
_MOST_FILES = 10
_MOST_COMMITS = 2
_GIST_TOKENS = 45
_SHORT_ANSWER = 12  # characters
_TITLE_LIMIT = 120


def advance(summary: Summary, step: Step) -> None:
    """Fold the step. This comes before the other folds, since a prompt is judged by what stood before it."""
    if step["kind"] == "prompt":
        note_prompt(summary, quoting.read_prompt(step["text"]), step["ts"], step["origin"])
    elif step["kind"] == "rewind":
        _rewind(summary, step["prompts"], step["ts"])
    elif not summary["exchanges"]:
        return
    elif step["kind"] == "call":
        _call(summary, step)
    elif step["kind"] == "label" and step["label"] == "plan":
        _plan(summary, pasted.plan_heading(step["text"]), step["ts"])


def note_prompt(summary: Summary, asked: Asked, ts: str, origin: PromptOrigin = "typed") -> None:
    exchanges = summary["exchanges"]
    text = asked["text"]
    # The project's own name comes up in any of its tasks.
    home = " ".join(summary["first_cwd"].lower().split("/")[:-4:-1])
    subjects = [subject for subject in tasks.subjects_of(text) if subject not in home]
    is_short_answer = bool(summary["question"]) and len(text.split()) <= 2 and len(text) <= _SHORT_ANSWER
    leans = tasks.leans_back(text) or (is_short_answer and text.isascii())
    moves_on = tasks.moves_on(text)
    branch_before = exchanges[-1]["branch"] if exchanges else ""
    exchange: Exchange = {
        **asked,
        "ts": ts,
        "number": summary["turn"] + 1,
        "subjects": subjects,
        "said": "",
        "gist": "",
        "leans": leans,
        "moves_on": moves_on,
        "interjected": origin in ("refusal", "answer", "queued") and not moves_on,
        "familiar": 0.0,
        "cohesion": 0.0,
        "changes_subject": False,
        "answers": summary["question"] if asked["role"] == "go-on" or leans else "",
        "branch": summary["branch"],
        "switched": bool(branch_before and summary["branch"]) and summary["branch"] != branch_before,
        "plan": "",
        "commits": [],
        "pull_request": "",
        "committed": False,
        "edited": [],
        "calls": 0,
    }
    summary["turn"] += 1
    summary["exchanges"] = _bounded([*exchanges, exchange])
    _judge_latest(summary)


def note_answer(summary: Summary, answer: Answer, *, final: bool) -> None:
    """Add the subjects of a reply. The last reply of a turn says most, so earlier ones give way."""
    if not summary["exchanges"]:
        return
    latest = summary["exchanges"][-1]
    latest["said"] = " ".join(list(dict.fromkeys(f"{answer['subjects']} {latest['said']}".split()))[:_MOST_SUBJECTS])
    if final and summary["task_turn"] == latest["number"] and tasks.only_points(latest["text"]):
        latest["gist"] = prose.clipped(answer["text"], _GIST_TOKENS)
    _judge_latest(summary)


def _plan(summary: Summary, heading: str, ts: str) -> None:
    latest = summary["exchanges"][-1]
    if latest["ts"] == ts and not latest["calls"] and not latest["said"] and heading in latest["text"]:
        latest["brings_plan"] = True  # it came with the prompt
        latest["role"] = "task"
        latest["text"] = heading or latest["text"]
        _judge_latest(summary)
    elif heading:
        latest["plan"] = heading


def _judge_latest(summary: Summary) -> None:
    pieces.weigh_latest(summary["exchanges"])
    _name_objective(summary)


def _call(summary: Summary, step: CallStep) -> None:
    latest = summary["exchanges"][-1]
    latest["calls"] += 1
    latest["branch"] = summary["branch"]  # the agent's own new branch is no switch by the person
    if step["outcome"] in TOOK_EFFECT:
        _note_results(latest, step, summary["first_cwd"])
    if step["edits"] or "commit" in step["acts"]:
        _judge_latest(summary)


def _note_results(exchange: Exchange, step: CallStep, root: str) -> None:
    if edits := [path for path in step["edits"] if not is_outside_the_work(path, root)]:
        exchange["edited"] = list(dict.fromkeys([*exchange["edited"], *edits]))[:_MOST_FILES]
        exchange["committed"] = False
    if _is_in_a_throwaway_repository(step, root):
        return
    if "commit" in step["acts"]:
        exchange["committed"] = True
    for message in step["messages"]:
        title = one_line(message["text"].partition("\n")[0], _TITLE_LIMIT)
        if title and message["kind"] == "pr":
            exchange["pull_request"] = title
        elif title:
            exchange["commits"] = [*exchange["commits"], title][-_MOST_COMMITS:]


def _is_in_a_throwaway_repository(step: CallStep, root: str) -> bool:
    is_in_tmp = "cd /tmp" in step["summary"] and not root.startswith("/tmp")
    return is_in_tmp or "mktemp" in step["summary"] or any(words[:2] == ["git", "init"] for words in step["runs"])


def is_outside_the_work(path: str, root: str) -> bool:
    """Return whether the file is a scratch file, or one of the plans and notes that a host keeps in its own folder."""
    if not root or path.startswith(f"{root}/"):
        return False
    hidden = [part for part in path.split("/")[:-1] if part.startswith(".") and part not in root.split("/")]
    return bool(hidden) or path.startswith(("/tmp/", "/private/tmp/"))


def _rewind(summary: Summary, prompts: int, ts: str) -> None:
    exchanges = summary["exchanges"]
    last_kept = max(summary["turn"] - prompts, 0)
    summary["turn"] = last_kept
    dropped = [exchange for exchange in exchanges if exchange["number"] > last_kept]
    summary["exchanges"] = [exchange for exchange in exchanges if exchange["number"] <= last_kept]
    if dropped:
        summary["rewound"] = [dropped[0]["ts"], ts]
    _name_objective(summary)


def _name_objective(summary: Summary) -> None:
    piece = pieces.current(summary["exchanges"])
    summary["objective"] = piece[0]["text"] if piece else ""
    summary["task_ts"] = piece[0]["ts"] if piece else ""
    summary["task_turn"] = piece[0]["number"] if piece else 0


def _bounded(exchanges: list[Exchange]) -> list[Exchange]:
    """Drop the older exchange that tells least. The one that opened the piece stays."""
    if len(exchanges) <= _MOST_KEPT:
        return exchanges
    opener = pieces.current(exchanges)[:1]
    older = [exchange for exchange in exchanges[: _MOST_KEPT // 2] if exchange not in opener]
    dropped = min(older, key=lambda exchange: bool(exchange["plan"] or exchange["pull_request"]))
    return [exchange for exchange in exchanges if exchange is not dropped]
