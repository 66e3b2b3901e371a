"""Claude Code's transcript rows as steps."""

from __future__ import annotations

from harness.base import files
from harness.base import steps as neutral
from harness.base.jsonl import object_at, text_at
from harness.hosts import parsing
from harness.hosts.claude import SHELL_TOOL, calls, counts, home
from harness.hosts.wire import joined_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.base.shapes import Json, Step
    from harness.hosts.shapes import ClaudeState, Revealed

_SKILL_BODY = "Base directory for this skill: "
_NOT_TYPED = ("<local-command-", "<task-notification>", "<bash-", "<system-reminder>", "[Request interrupted by user")
_NOISE = (b'{"type":"api-request', b'{"type":"call-started', b'{"type":"last-prompt', b'{"type":"file-history')


def recognises(row: Json) -> bool:
    return "sessionId" in row or (row.get("type") in ("user", "assistant") and "message" in row)


def is_noise(line: bytes) -> bool:
    if line.startswith(_NOISE):
        return True
    after_mark = line[:160].partition(b',"attachment":{"type":"')[2]
    attachment_type, closing_quote, _ = after_mark.partition(b'"')
    return bool(closing_quote) and attachment_type not in (b"model", b"queued_command")


def history() -> list[str]:
    projects = f"{home()}/projects"
    folders = [f"{projects}/{name}" for name in files.names(projects)]
    return [f"{folder}/{name}" for folder in folders for name in files.names(folder) if name.endswith(".jsonl")]


def row_reader(saved: Json) -> Callable[[Json], list[Step]]:
    state = _load_state(saved)
    return lambda row: _steps(row, state)


def _load_state(saved: Json) -> ClaudeState:
    """Complete a saved state in place. Release 0.1 left out what was empty, in its steps too."""
    blank: ClaudeState = {
        "facts": neutral.session(),
        "recent": {},
        "sidechain": None,
        "counted": {},
        "pending": {},
        "typed": None,
        "called": [],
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


def _steps(row: Json, state: ClaudeState) -> list[Step]:
    kind = row.get("type")
    if kind not in ("user", "assistant", "system", "attachment"):
        return []  # bookkeeping, which repeats prompts and calls
    # A subagent's own file starts with a sidechain row. In a parent's file, old versions mixed them in.
    is_sidechain = bool(row.get("isSidechain"))
    if state["sidechain"] is None:
        state["sidechain"] = is_sidechain
    if is_sidechain != state["sidechain"]:
        return []
    if kind == "attachment":
        return _attachment(object_at(row, "attachment"), state)
    if not parsing.admit_once(state, text_at(row, "uuid")[-12:]):
        return []
    found = parsing.update_facts(state, _revealed(row)) + _tokens(row, state)
    if kind == "assistant" and not row.get("isApiErrorMessage"):
        found += _assistant(row, state)
    elif kind == "user":
        found += _user(row, state)
    return found


def _revealed(row: Json) -> Revealed:
    branch = text_at(row, "gitBranch")
    entrypoint = text_at(row, "entrypoint")
    return {
        "session": text_at(row, "sessionId"),
        "cwd": text_at(row, "cwd"),
        "subagent": bool(row.get("isSidechain")),
        "branch": "" if branch == "HEAD" else branch,
        "headless": entrypoint.startswith("sdk") if entrypoint else None,
    }


def _attachment(attachment: Json, state: ClaudeState) -> list[Step]:
    if attachment.get("type") == "model":  # only here does the name keep its `[1m]`
        return parsing.update_facts(state, {"model": text_at(attachment.get("identity"), "modelId")})
    if attachment.get("type") == "queued_command":  # typed while the agent was working
        return _prompt(joined_text(attachment.get("prompt")), state)
    return []


def _tokens(row: Json, state: ClaudeState) -> list[Step]:
    step = counts.count_in(row)
    if not step:
        return []
    message_id = counts.count_id(row)
    if step["kind"] == "compaction" or not message_id:
        return [step]
    # Each content block is a row with the whole usage, and only the last has the final output count.
    counted = state["counted"].get(message_id)
    if counted is not None and step["spent"] <= counted:
        return []
    parsing.keep(state["counted"], message_id, step["spent"])
    if counted is None:
        return [step]
    return [neutral.tokens(spent=step["spent"] - counted)]


def _assistant(row: Json, state: ClaudeState) -> list[Step]:
    message = object_at(row, "message")
    state["typed"] = None
    for block in message["content"]:
        if text_at(block, "type") == "tool_use":
            parsing.keep(state["pending"], block["id"], calls.begin_block(block, row))
    text = joined_text(message["content"])
    if not text.strip() or message.get("model") == counts.SYNTHETIC_MODEL:
        return []
    return [parsing.whole_reply(text)]


def _user(row: Json, state: ClaudeState) -> list[Step]:
    content = object_at(row, "message").get("content")
    blocks = content if isinstance(content, list) else []
    if results := [block for block in blocks if "tool_use_id" in block]:
        return _results(results, row, state)
    text = joined_text(content)
    if row.get("isMeta"):
        return _skill_body(text, state) if text.startswith(_SKILL_BODY) else parsing.nudge_steps(text)
    if row.get("isCompactSummary"):
        return []
    return _prompt(text, state)


def _results(results: list[Json], row: Json, state: ClaudeState) -> list[Step]:
    found: list[Step] = []
    for result in results:
        if begun := state["pending"].pop(result["tool_use_id"], None):
            found += calls.finish(begun, result, row)
    state["called"] = [step["skill"] for step in found if step["kind"] == "skill"]
    return found


def _prompt(text: str, state: ClaudeState) -> list[Step]:
    state["typed"] = None
    if text.startswith(("<command-name>", "<command-message>")):
        # A built-in looks the same. Only the row with the skill's body, which follows, tells them apart.
        name = parsing.tagged(text, "command-name").removeprefix("/")
        arguments = parsing.tagged(text, "command-args")
        state["typed"] = parsing.whole_prompt(f"/{name} {arguments}")
        return []
    if not text.strip() or text.startswith(_NOT_TYPED):
        return []
    return [parsing.whole_prompt(text)]


def _skill_body(text: str, state: ClaudeState) -> list[Step]:
    """Return the skill whose body this is, after the prompt if the person typed its name."""
    folder = text.removeprefix(_SKILL_BODY).partition("\n")[0].strip().rstrip("/")
    if typed := state["typed"]:
        state["typed"] = None
        name = typed["text"].split()[0].removeprefix("/")
        return [typed, neutral.skill(name, folder)]
    called = state["called"]
    state["called"] = []
    return [neutral.skill(called[0], folder)] if len(called) == 1 else []
