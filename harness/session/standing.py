"""Where a session stands: the fold's view, overruled by what the agent wrote while that holds."""

from harness.session import objective, pieces, prose, quoting
from harness.session.folder import Session
from harness.session.folds import exchanges, work
from harness.session.shapes import Section, Sections
from harness.session.summary import FailedCheck, Summary

ON_THE_OBJECTIVE = "The turn was still in progress, on the objective above."
_MOST_EDITED = 8
_MOST_READ = 8
_MOST_FAILING = 3
_CHECK_FAILED = ("FAIL", "error TS", "error[E", "AssertionError")
_SHORT_PROMPT = 40  # characters; quoting it again costs little
_PROMPT_TOKENS = 45
_COMMAND_TOKENS = 35


def with_this_turn(session: Session, summary: Summary) -> Summary:
    """Return it with the prompt and the answer of this turn's payloads, which may not be in the transcript yet."""
    turn = session.turn
    summary = summary.copy()
    summary["exchanges"] = [exchange.copy() for exchange in summary["exchanges"]]
    is_unfolded = turn["prompts_before"] == summary["prompts"] and turn["prompt"] != summary["prompt"]
    if turn["prompt"] and is_unfolded:
        asked = turn["asked"] if turn["asked"]["text"] else quoting.read_prompt(turn["prompt"])
        exchanges.note_prompt(summary, asked, turn["ts"])
        work.note_prompt(summary, turn["prompt"], turn["ts"])
    answer = turn["answer"]
    if answer["ts"] and answer["ts"] >= summary["prompt_ts"] and not _was_rewound(summary, answer["ts"]):
        summary["nudged"] = False
        work.note_reply(summary, answer)
    return summary


def notes_in_force(session: Session, summary: Summary) -> Sections:
    notes = session.notes.items()
    return {name: note["lines"] for name, note in notes if not _is_outdated(name, note["ts"], summary)}


def sections(session: Session, summary: Summary) -> Sections:
    summary = with_this_turn(session, summary)
    inherited = session.context["inherited"]
    found: Sections = {
        "objective": objective.lines(summary, _feature_branch(session, summary), inherited.get("objective", [])),
        "last": [_last_step(summary)],
        "next": [],
        "blockers": [],
        "context": [],
    }
    found["next"] = _next_step(summary, found["objective"])
    if not summary["objective"]:  # "continue" as a first prompt carries on what the session was shown
        found["context"] = inherited.get("context", [])
        if not summary["changes"] and not any(found["next"]):
            found["next"] = inherited.get("next", [])
    found |= notes_in_force(session, summary)
    found["last"] = [_without(line, found["next"], summary) for line in found["last"]]
    found["last"] = [*found["last"], *_files(session, summary)]
    found["blockers"] = [*found["blockers"], *_still_failing(session, summary)]
    return found


def _feature_branch(session: Session, summary: Summary) -> str:
    """Return the branch of the last prompt, unless it names no feature. A person may have switched since."""
    has_switched = summary["exchanges"] and summary["exchanges"][-1]["branch"] != summary["branch"]
    branch = summary["exchanges"][-1]["branch"] if has_switched else session.branch
    return branch if session.project.feature_of(branch) else ""


def _was_rewound(summary: Summary, ts: str) -> bool:
    return bool(summary["rewound"]) and summary["rewound"][0] <= ts <= summary["rewound"][-1]


def _is_outdated(name: Section, written: str, summary: Summary) -> bool:
    if summary["task_ts"] > written or _was_rewound(summary, written):
        return True
    if name == "last":
        return max(summary["edit_ts"], summary["prompt_ts"]) > written
    # A next step may be written just before the turn's last edit, so it takes a later turn's work to outdate it.
    return name == "next" and summary["edit_ts"] >= summary["prompt_ts"] > written


def _without(last_step: str, next_step: list[str], summary: Summary) -> str:
    """A short answer holds its own next step, which is to be said once."""
    for coming in filter(None, (summary["said_next"], summary["question"])):
        if any(coming in line for line in next_step):
            last_step = last_step.replace(coming, "")
    return last_step


def _last_step(summary: Summary) -> str:
    """An answer to a side question means little without the question."""
    is_answered = summary["asked"] and summary["reply_turn"] == summary["turn"]
    if not is_answered or not summary["exchanges"] or summary["exchanges"][-1]["edited"]:
        return summary["reply"]
    question = prose.clipped(summary["exchanges"][-1]["text"], _PROMPT_TOKENS / 2)
    return f'On "{question}": {summary["reply"]}'


def _next_step(summary: Summary, objective_lines: list[str]) -> list[str]:
    if summary["in_turn"] and summary["exchanges"]:
        return [_turn_in_progress(summary, objective_lines), _open_item(summary)]
    if summary["question"]:
        return [f"Waiting for the user's answer: {summary['question']}"]
    is_recap_last = objective.is_recap_fresh(summary) and summary["recap_turn"] == summary["turn"]
    from_recap = quoting.split_recap(summary["recap"])[1] if is_recap_last else ""
    return [_open_item(summary) or from_recap[:1].upper() + from_recap[1:] or summary["said_next"]]


def _turn_in_progress(summary: Summary, objective_lines: list[str]) -> str:
    latest = summary["exchanges"][-1]
    is_shown = len(latest["text"]) > _SHORT_PROMPT and latest["text"][:_SHORT_PROMPT] in " ".join(objective_lines)
    if is_shown or summary["task_turn"] == summary["turn"]:
        return ON_THE_OBJECTIVE
    line = f'The turn was still in progress, on "{prose.clipped(latest["text"], _PROMPT_TOKENS)}"'
    if latest["answers"]:
        line += f' in answer to "{prose.clipped(latest["answers"], _PROMPT_TOKENS)}"'
    return line


def _open_item(summary: Summary) -> str:
    """Return the plan's open item, unless the plan is of other work or has long been left behind."""
    items = sorted(summary["plan"].values(), key=lambda item: item[1] != "in_progress")
    since = [exchange for exchange in summary["exchanges"] if exchange["number"] > summary["plan_turn"]]
    is_left = sum(exchange["role"] == "task" or exchange["committed"] for exchange in since) > 1
    return items[0][0] if items and summary["plan_turn"] >= summary["task_turn"] and not is_left else ""


def _files(session: Session, summary: Summary) -> list[str]:
    """Those of earlier, finished work are left out once this piece has edits of its own."""
    own = pieces.edited_in(pieces.current(summary["exchanges"]))
    edited = [path for path in summary["edited"] if not exchanges.is_outside_the_work(path, summary["first_cwd"])]
    if own:
        oldest = max((at for at, path in enumerate(edited) if path in own), default=len(edited))
        edited = edited[: oldest + 1]
    read = [path for path in summary["read"] if path not in edited[:_MOST_EDITED] and "*" not in path]
    read = [path for path in read if not session.relative(path).startswith("/")]
    lines = []
    if edited:
        more = f" and {len(edited) - _MOST_EDITED} more" if len(edited) > _MOST_EDITED else ""
        lines.append(f"Files edited: {_listed(session, edited[:_MOST_EDITED])}{more}")
    if read:
        lines.append(f"Files read: {_listed(session, read[:_MOST_READ])}")
    return lines


def _listed(session: Session, paths: list[str]) -> str:
    return ", ".join(map(session.relative, paths))


def _still_failing(session: Session, summary: Summary) -> list[str]:
    lines = [_failure_line(session, summary, failure) for failure in summary["failed_checks"]]
    as_released = [f"Still failing: `{failure['command']}`" for failure in summary["failing"]]
    return (lines or _pasted_failure(summary) or as_released)[:_MOST_FAILING]


def _pasted_failure(summary: Summary) -> list[str]:
    """Return the failed check that the person has just pasted, while the agent is still at it."""
    if not summary["in_turn"] or not summary["exchanges"] or summary["passed_turn"] == summary["turn"]:
        return []
    latest = summary["exchanges"][-1]
    if latest["role"] != "paste" or not any(mark in latest["text"] for mark in _CHECK_FAILED):
        return []
    return [f"Still failing, as the user pasted: {prose.clipped(latest['text'], _COMMAND_TOKENS)}"]


def _failure_line(session: Session, summary: Summary, failure: FailedCheck) -> str:
    import shlex

    line = f"Still failing: `{prose.clipped(shlex.join(failure['words']), _COMMAND_TOKENS)}`"
    if failure["folder"] not in ("", summary["first_cwd"]):
        line += f" in {session.relative(failure['folder'])}"
    prompts_since = summary["turn"] - failure["turn"]
    if prompts_since > 1:
        return f"{line} (last run {failure['ts'][:10]}, {prompts_since} prompts ago)"
    return line
