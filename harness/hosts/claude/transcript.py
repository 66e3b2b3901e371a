"""Claude Code's transcript rows as steps."""

import os
from collections.abc import Callable

from harness.base import Json, files
from harness.base import steps as neutral
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import Label, Step, TokensStep
from harness.hosts import parsing
from harness.hosts.claude import SHELL_TOOL, calls, context, home, prompts
from harness.hosts.events import joined_text
from harness.hosts.parsing import ClaudeState, Fork, Revealed

_LABEL_ROWS: dict[object, tuple[Label, str]] = {
    "ai-title": ("title", "aiTitle"),
    "custom-title": ("name", "customTitle"),
    "pr-link": ("pr-link", "prUrl"),
}
_NOTICES = ("<task-notification>", "<bash-notification>")
_HOSTS_OWN_AGENTS = ("acompact-", "aprompt_suggestion-", "aside_question-")  # their files repeat the parent's
_RECAP_HINT = "(disable recaps in /config)"
_NOISE = (b'{"type":"api-request', b'{"type":"call-started', b'{"type":"last-prompt', b'{"type":"file-history')
_UNNAMED = "sidechain"
_OWN_ROWS = -1
_MOST_CHARACTERS_A_TOKEN = 5


def recognises(row: Json) -> bool:
    return "sessionId" in row or (row.get("type") in ("user", "assistant") and "message" in row)


def is_noise(line: bytes) -> bool:
    if line.startswith(_NOISE):
        return not (line.startswith(b'{"type":"last-prompt') and b'"rewound":true' in line)
    progress = line[:600].partition(b'"type":"progress","data":{"type":"')[2]
    if progress.startswith((b"hook_", b"bash_")) and line.startswith(b'{"parentUuid":"'):  # a first row tells more
        return True
    after_mark = line[:160].partition(b',"attachment":{"type":"')[2]
    attachment_type, closing_quote, _ = after_mark.partition(b'"')
    return bool(closing_quote) and not attachment_type.startswith((b"model", b"queued_command", b"hook_"))


def history(ending: str = ".jsonl") -> list[str]:
    projects = f"{home()}/projects"
    folders = [f"{projects}/{name}" for name in files.names(projects)]
    return [f"{folder}/{name}" for folder in folders for name in files.names(folder) if name.endswith(ending)]


def subagents(path: str) -> dict[str, str]:
    found = {}
    for folder, _, names in os.walk(f"{path.removesuffix('.jsonl')}/subagents"):
        for name in sorted(names):
            agent = name.removeprefix("agent-").removesuffix(".jsonl")
            if name == f"agent-{agent}.jsonl" and not agent.startswith(_HOSTS_OWN_AGENTS):
                found[agent] = f"{folder}/{name}"
    return found


def fork_of(path: str) -> Fork:
    from harness.hosts.claude import forks  # needed once in a session

    return forks.fork_of(path)


def row_reader(saved: Json) -> Callable[[Json], list[Step]]:
    state = _load_state(saved)
    return lambda row: _counted(_steps(row, state), state)


def _load_state(saved: Json) -> ClaudeState:
    """Complete a saved state in place. Release 0.1 left out what was empty, in its steps too."""
    blank: ClaudeState = {
        "facts": neutral.session(),
        "recent": {},
        "labels": {},
        "sidechain": None,
        "counted": {},
        "partial": {},
        "pending": {},
        "typed": None,
        "called": [],
        "queue": [],
        "thread": {"prompts": 0, "points": {}, "last_reply": "", "linked": False},
        "launches": {},
        "agents": {},
        "steered": {},
    }
    state = parsing.fill_in(saved, blank)
    parsing.fill_in(saved["facts"], neutral.session())
    if saved["typed"]:
        parsing.fill_in(saved["typed"], neutral.prompt())
    for call, *sequels in saved["pending"].values():
        parsing.complete_call(call, SHELL_TOOL)
        for sequel in sequels:
            sequel.update(neutral.loaded(sequel))
    return state


def _counted(found: list[Step], state: ClaudeState) -> list[Step]:
    """Count the prompts among the steps, so that a rewind can say how many it drops."""
    state["thread"]["prompts"] += sum(step["kind"] == "prompt" for step in found)
    return found


def _bookkeeping(row: Json, state: ClaudeState) -> list[Step]:
    """Return the steps of a row that is no part of the conversation. Most only repeat prompts and calls."""
    kind = row.get("type")
    if kind in _LABEL_ROWS:
        label, key = _LABEL_ROWS[kind]
        return parsing.label_steps(state, label, text_at(row, key))
    if kind == "queue-operation":
        return _notices(text_at(row, "content"), state) + prompts.queue_operation(row, state)
    if kind == "last-prompt" and row.get("rewound"):  # newer versions write this at once
        return prompts.rewound_to(text_at(row, "leafUuid"), state["thread"])
    if kind == "progress":
        return _progress(row, state)
    return []


def _steps(row: Json, state: ClaudeState) -> list[Step]:
    kind = row.get("type")
    if state["facts"]["midway"] is None and "parentUuid" in row:
        state["facts"]["midway"] = bool(row["parentUuid"])
    if kind not in ("user", "assistant", "system", "attachment"):
        return _bookkeeping(row, state)
    # A subagent's own file starts with a sidechain row. In a parent's file, old versions mixed them in.
    is_sidechain = bool(row.get("isSidechain"))
    if state["sidechain"] is None:
        state["sidechain"] = is_sidechain
    if is_sidechain != state["sidechain"]:
        return _of_subagent(row, state) if is_sidechain else []
    if kind == "attachment":
        return prompts.follow_thread(row, state["thread"]) + _attachment(object_at(row, "attachment"), state)
    if not parsing.admit_once(state, text_at(row, "uuid")[-12:]):
        return []
    return _message(row, state)


def _message(row: Json, state: ClaudeState) -> list[Step]:
    if row["type"] != "system" and not isinstance(row["message"]["content"], str | list):
        raise TypeError("content of an unknown form")
    found = parsing.update_facts(state, _revealed(row)) + prompts.follow_thread(row, state["thread"])
    if row["type"] == "user":
        return found + _user(row, state)
    if row["type"] == "system":
        return found + _tokens(row, state) + _system(row, state)
    found += prompts.release_command(state) + _tokens(row, state)
    return found if row.get("isApiErrorMessage") else found + _assistant(row, state)


def _progress(row: Json, state: ClaudeState) -> list[Step]:
    report = object_at(row, "data")
    if report.get("type") != "agent_progress":
        return []
    setting = {"cwd": row.get("cwd"), "timestamp": row.get("timestamp"), "agentId": report.get("agentId")}
    return _of_subagent(setting | object_at(report, "message"), state)


def _of_subagent(row: Json, state: ClaudeState) -> list[Step]:

    return _echoes_of_row(row, _tokens(row, state), state)


def _notices(text: str, state: ClaudeState) -> list[Step]:
    """Return what the notices of ended tasks tell: a command's outcome, or a subagent's tokens."""
    if not text.lstrip().startswith(_NOTICES):
        return []
    from harness.hosts.claude import background

    found = []
    for notice in text.split("</task-notification>"):
        usage = notice.rpartition("<usage>")[2]
        total = parsing.tagged(usage, "total_tokens") or parsing.tagged(usage, "subagent_tokens")
        found += background.notice(notice, state)
        found += _echoes_of_total(parsing.tagged(notice, "task-id"), {"totalTokens": int(total or 0)}, state)
    return found


def _revealed(row: Json) -> Revealed:
    branch = text_at(row, "gitBranch")
    entrypoint = text_at(row, "entrypoint")
    return {
        "session": text_at(row, "sessionId"),
        "cwd": text_at(row, "cwd"),
        "version": text_at(row, "version"),
        "subagent": bool(row.get("isSidechain")),
        "branch": "" if branch == "HEAD" else branch,
        "headless": entrypoint.startswith("sdk") if entrypoint else None,
    }


def _attachment(attachment: Json, state: ClaudeState) -> list[Step]:
    if attachment.get("type") == "model":  # only here does the name keep its `[1m]`
        return parsing.update_facts(state, {"model": text_at(attachment.get("identity"), "modelId")})
    if attachment.get("type") != "queued_command":
        return []
    text = joined_text(attachment.get("prompt"))
    return _notices(text, state) + (prompts.queued(text, state) if prompts.is_by_person(attachment) else [])


def _tokens(row: Json, state: ClaudeState) -> list[Step]:
    step = context.count_in(row)
    if not step:
        return []
    message_id = context.count_id(row)
    if step["kind"] == "compaction" or not message_id:
        return [step]
    passes = context.passes_in(row) or [step]
    found = [_uncounted(each, f"{message_id}:{at}" if at else message_id, state) for at, each in enumerate(passes)]
    found[-1]["partial"] = _change_in_partial(object_at(row, "message"), found[-1], state)
    return [each for each in found if each["spent"] or each["partial"]]


def _uncounted(step: TokensStep, key: str, state: ClaudeState) -> TokensStep:
    """Each content block is a row with the whole usage, and only the last has the final output count."""
    counted = state["counted"].get(key, 0)
    parsing.keep(state["counted"], key, max(step["spent"], counted))
    if not counted:
        return step
    growth = neutral.tokens(spent=max(step["spent"] - counted, 0))
    growth["output"] = growth["spent"]
    growth["model"] = step["model"]
    growth["size"] = step["size"]
    return growth


def _change_in_partial(message: Json, news: TokensStep, state: ClaudeState) -> int:
    """Many versions write a reply before it has ended, with the output count of its first moment, and never mend it."""
    was_partial = message["id"] in state["partial"]
    most_written = _MOST_CHARACTERS_A_TOKEN * (number_at(message["usage"], "output_tokens") or 0)
    is_too_low = sum(map(_characters_in, message["content"])) > most_written or (was_partial and not news["spent"])
    is_partial = is_too_low and not message.get("stop_reason")
    state["partial"].pop(message["id"], None)
    if is_partial:
        parsing.keep(state["partial"], message["id"], 0)
    return is_partial - was_partial


def _characters_in(block: Json) -> int:
    arguments = object_at(block, "input").values()
    return len(text_at(block, "text") + text_at(block, "thinking")) + sum(len(str(value)) for value in arguments)


def _system(row: Json, state: ClaudeState) -> list[Step]:
    if row.get("subtype") in ("local_command", "compact_boundary"):  # so the command was a built-in
        state["typed"] = None
    if row.get("subtype") == "away_summary":
        return parsing.label_steps(state, "recap", text_at(row, "content").replace(_RECAP_HINT, ""))
    return []


def _assistant(row: Json, state: ClaudeState) -> list[Step]:
    message = object_at(row, "message")
    uses = [block for block in message["content"] if text_at(block, "type") == "tool_use"]
    text = joined_text(message["content"])
    found: list[Step] = []
    if text.strip() and message.get("model") != context.SYNTHETIC_MODEL:
        goes_on = bool(uses) or message.get("stop_reason") == "tool_use"
        found.append(parsing.whole_reply(text, final=not goes_on))
    for block in uses:
        parsing.keep(state["pending"], block["id"], calls.begin_block(block, row))
        found += prompts.put_to_person(block["name"], object_at(block, "input"), state)
    return found


def _user(row: Json, state: ClaudeState) -> list[Step]:
    content = object_at(row, "message").get("content")
    blocks = content if isinstance(content, list) else []
    text = joined_text(content)
    if results := [block for block in blocks if "tool_use_id" in block]:
        found = _results(results, row, state)
        return found + prompts.queued(text, state)  # a person may add words to an approval
    if ended := _notices(text, state):
        return ended
    if row.get("isMeta"):
        return prompts.injected(text, state)
    return prompts.typed(text, state) if prompts.is_by_person(row) else []


def _results(results: list[Json], row: Json, state: ClaudeState) -> list[Step]:
    found: list[Step] = []
    for result in results:
        if begun := state["pending"].pop(result["tool_use_id"], None):
            found += calls.settle(begun, result, row, state)
            found += prompts.from_person(calls.call_of(begun), result, row, state)
    details = object_at(row, "toolUseResult")
    agent = text_at(details, "agentId") or results[0]["tool_use_id"]
    found += _echoes_of_total(agent, details, state)
    state["called"] = [step["skill"] for step in found if step["kind"] == "skill"]
    return found


# What a parent's transcript tells of its subagents' work. It stands in for their own files where those are gone.


def _echoes_of_row(row: Json, counted: list[Step], state: ClaudeState) -> list[Step]:
    """Return the calls that a subagent's row ends, after the tokens that were counted in it."""
    agent = text_at(row, "agentId") or _UNNAMED
    found: list[Step] = [_spent_by(agent, step) for step in counted if step["kind"] == "tokens"]
    if found:
        parsing.keep(state["agents"], agent, _OWN_ROWS)
    content = object_at(row, "message").get("content")
    for block in content if isinstance(content, list) else ():
        if block.get("type") == "tool_use":
            parsing.keep(state["pending"], block["id"], calls.begin_block(block, row))
        elif begun := state["pending"].pop(block.get("tool_use_id"), None):
            calls.call_of(begun)["agent"] = agent
            found += [step for step in calls.settle(begun, block, row, state) if step["kind"] == "call"]
    return found


def _echoes_of_total(agent: str, report: Json, state: ClaudeState) -> list[Step]:
    """Return the tokens that a subagent reports at its end, unless its own rows have been counted.

    What the host calls its total is only its last request.
    """
    total = number_at(report, "totalTokens") or 0
    counted = state["agents"].get(agent, state["agents"].get(_UNNAMED, 0))
    if counted == _OWN_ROWS or total <= counted:
        return []
    parsing.keep(state["agents"], agent, total)
    step = context.spending(object_at(report, "usage"))
    if step["spent"] != total - counted:  # it comes with no split, and most of a last request is read from the cache
        step = context.spending({"cache_read_input_tokens": total - counted})
    step["model"] = text_at(report, "resolvedModel").partition("[")[0]
    step["partial"] = 1
    return [_spent_by(agent, step)]


def _spent_by(agent: str, step: TokensStep) -> TokensStep:
    step["agent"] = agent
    step["used"] = None
    return step
