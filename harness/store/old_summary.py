"""A session's summary as earlier releases stored it, turned into today's. Its transcript may be gone."""

from harness.base import Json, jsonl

_UNCHANGED = """
started updated session cwd first_cwd branch headless subagent told_branch parent midway
model named_model window used previous survived version spent spent_input spent_cache spent_output chars turn_starts
compactions compacted_at skills docs
prompts prompt prompt_ts rewound in_turn nudged last_said host_title name calls changes corrections edited edit_ts read
"""
_SAYS_SOMETHING = ("task", "question", "remark")
_HOSTS_JSON = '{"task_id":'  # it was taken for a prompt


def converted(old: Json) -> Json:
    """Return the keys that the old summary tells. The reader gives the others their blank values."""
    unchanged = {key: old[key] for key in _UNCHANGED.split() if key in old}
    try:
        return unchanged | _reshaped(old)
    except (AttributeError, TypeError):  # a damaged file has a value of another type
        return unchanged


def converted_turn(old: Json) -> Json:
    """The turn holds a prompt and an answer that the transcript did not have yet."""
    asked = jsonl.object_at(old, "asked")
    answer = jsonl.object_at(old, "answer")
    text = _with_ending(jsonl.text_at(answer, "text"), jsonl.text_at(answer, "next"))
    return old | {
        "asked": {key: value for key, value in _prompt(asked).items() if key in ("text", "headline", "brings_plan")},
        "answer": {"ts": answer.get("ts", ""), "text": text, "question": answer.get("question", "")},
    }


def branch_at(old: Json, ts: str) -> str:
    """Return the branch of the last prompt before that time, or else the one that the session ended on."""
    earlier = [each for each in _rows(old, "exchanges") if jsonl.text_at(each, "ts") <= ts]
    return jsonl.text_at([old, *earlier][-1], "branch")


def _reshaped(old: Json) -> Json:
    exchanges = _rows(old, "exchanges") or _exchanges_of_release_one(old)
    turn = exchanges[-1].get("number", 0) if exchanges else 0
    typed = [each for each in exchanges if not each.get("text", "").startswith(_HOSTS_JSON)]
    return {
        **_last_words(old, turn),
        "turn": turn,
        "asked": [_prompt(each) for each in typed],
        "names": _names(old, exchanges),
        "branches": list(dict.fromkeys(each["branch"] for each in exchanges if each.get("branch"))),
        "tasks": old.get("plan", {}),
        "tasks_turn": old.get("plan_turn", turn),
        "failures": _failures(old, turn),
    }


def _rows(old: Json, key: str) -> list[Json]:
    rows = old.get(key)
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _exchanges_of_release_one(old: Json) -> list[Json]:
    """It kept three prompts at most: the one that it took for the task, a follow-up, and the last."""
    times = {
        old.get("objective"): old.get("task_ts", ""),
        old.get("follow_up"): old.get("task_ts", ""),
        old.get("prompt"): old.get("prompt_ts", ""),
    }
    texts = filter(None, times)
    return [{"text": text, "ts": times[text], "number": at, "role": "task"} for at, text in enumerate(texts, 1)]


def _prompt(exchange: Json) -> Json:
    text = exchange.get("text", "")
    return {
        "text": text,
        "headline": text if exchange.get("role") in _SAYS_SOMETHING else "",
        "brings_plan": bool(exchange.get("brings_plan")),
        "ts": exchange.get("ts", ""),
        "turn": exchange.get("number", 0),
        "answers": exchange.get("answers", "") if exchange.get("role") == "go-on" else "",
        "follows": "",
        "edited": exchange.get("edited", []),
    }


def _last_words(old: Json, turn: int) -> Json:
    reply = old.get("reply", "")
    reply_turn = old.get("reply_turn") or turn
    if old.get("in_turn") and reply_turn == turn:  # it was said on the way, and is no answer
        return {"remark": reply}
    answer = {
        "ts": old.get("updated", ""),
        "text": _with_ending(reply, old.get("said_next", "")),
        "question": old.get("question", "") if old.get("question_turn", turn) == reply_turn else "",
    }
    return {"answer": answer, "answer_turn": reply_turn}


def _with_ending(reply: str, ending: str) -> str:
    return reply if ending in reply else f"{reply} […] {ending}"


def _names(old: Json, exchanges: list[Json]) -> list[Json]:
    names = []
    for each in exchanges:
        plan = each.get("plan") or (each.get("text") if each.get("brings_plan") else "")
        titles = [("commit", title) for title in each.get("commits", [])]
        for kind, text in [("plan", plan), *titles, ("pr", each.get("pull_request"))]:
            names.append({"kind": kind, "text": text, "turn": each.get("number", 0), "branch": each.get("branch", "")})
    names.append({"kind": "recap", "text": old.get("recap"), "turn": old.get("recap_turn", 0), "branch": ""})
    return [name | {"inherited": False} for name in names if name["text"]]


def _failures(old: Json, turn: int) -> list[Json]:
    """Release 0.1 kept a command line, with no time."""
    undated = [
        {"words": each.get("command", "").split(), "ts": old.get("updated", "")} for each in _rows(old, "failing")
    ]
    return [
        {
            "words": each.get("words", []),
            "folder": each.get("folder", ""),
            "ts": each.get("ts", ""),
            "turn": each.get("turn", turn),
            "error": "",
            "since": "edited" if old.get("edit_ts", "") > each.get("ts", "") else "",
        }
        for each in _rows(old, "failed_checks") or undated
    ]
