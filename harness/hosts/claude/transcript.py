"""Claude Code's transcript rows as steps."""

from __future__ import annotations

from harness.base import files
from harness.base.jsonl import object_at, text_at
from harness.hosts import parsing
from harness.hosts.claude import calls, home
from harness.hosts.claude.counts import count_of
from harness.hosts.wire import joined_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json, Step

_SKILL_BODY = "Base directory for this skill: "
_NOT_TYPED = ("<local-command-", "<task-notification>", "<bash-", "<system-reminder>", "[Request interrupted by user")
_NOISE = (b'{"type":"api-request', b'{"type":"call-started', b'{"type":"last-prompt', b'{"type":"file-history')


def recognises(row: Json) -> bool:
    return "sessionId" in row or (row.get("type") in ("user", "assistant") and "message" in row)


def is_noise(line: bytes) -> bool:
    if line.startswith(_NOISE):
        return True
    kind = line[:160].partition(b',"attachment":{"type":"')[2].partition(b'"')
    return bool(kind[1]) and kind[0] not in (b"model", b"queued_command")


def history() -> list[str]:
    projects = f"{home()}/projects"
    folders = [f"{projects}/{name}" for name in files.names(projects)]
    return [f"{folder}/{name}" for folder in folders for name in files.names(folder) if name.endswith(".jsonl")]


def steps(row: Json, state: Json) -> list[Step]:
    kind = row.get("type")
    if kind not in ("user", "assistant", "system", "attachment"):
        return []  # bookkeeping, which repeats prompts and calls
    # A subagent's own file starts with a sidechain row. In a parent's file, old versions mixed them in.
    if bool(row.get("isSidechain")) != state.setdefault("sidechain", bool(row.get("isSidechain"))):
        return []
    if kind == "attachment":
        return _attachment(object_at(row, "attachment"), state)
    if parsing.is_repeat(state, text_at(row, "uuid")[-12:]):
        return []
    branch, entrypoint = text_at(row, "gitBranch"), text_at(row, "entrypoint")
    facts: Step = {"session": text_at(row, "sessionId"), "cwd": text_at(row, "cwd"), "subagent": state["sidechain"]}
    facts["branch"] = "" if branch == "HEAD" else branch
    if entrypoint:
        facts["headless"] = entrypoint.startswith("sdk")
    found = parsing.changed_facts(state, facts) + _tokens(row, state)
    if kind == "assistant" and not row.get("isApiErrorMessage"):
        found += _assistant(row, state)
    elif kind == "user":
        found += _user(row, state)
    return found


def _attachment(attachment: Json, state: Json) -> list[Step]:
    if attachment.get("type") == "model":  # only here does the name keep its `[1m]`
        return parsing.changed_facts(state, {"model": text_at(attachment.get("identity"), "modelId")})
    if attachment.get("type") == "queued_command":  # typed while the agent was working
        return _prompt(joined_text(attachment.get("prompt")), state)
    return []


def _tokens(row: Json, state: Json) -> list[Step]:
    step = count_of(row)
    if not step or step["kind"] == "compaction":
        return [step] if step else []
    # Each content block is a row with the whole usage, and only the last has the final output count.
    message, total = step.pop("id"), step["spent"]
    counted = state.get("counted", {})
    if message in counted:
        step = {"kind": "tokens", "spent": total - counted[message]}
        if step["spent"] <= 0:
            return []
    if message:
        parsing.remember(state, "counted", message, total)
    return [step]


def _assistant(row: Json, state: Json) -> list[Step]:
    message = object_at(row, "message")
    state.pop("typed", None)
    for block in message["content"]:
        if text_at(block, "type") == "tool_use":
            begun = calls.begin(block["name"], object_at(block, "input"), text_at(row, "cwd"))
            begun[0].update({"id": block["id"], "tool": block["name"], "ts": text_at(row, "timestamp")})
            parsing.remember(state, "pending", block["id"], begun)
    text = joined_text(message["content"])
    return [parsing.reply_step(text)] if text.strip() and message.get("model") != "<synthetic>" else []


def _user(row: Json, state: Json) -> list[Step]:
    content = object_at(row, "message").get("content")
    results = [block for block in content if "tool_use_id" in block] if isinstance(content, list) else []
    if results:
        found = []
        for result in results:
            if begun := state.get("pending", {}).pop(result["tool_use_id"], None):
                found += calls.finish(begun, result, row)
        state["called"] = [step["skill"] for step in found if step["kind"] == "skill"]
        return found
    text = joined_text(content)
    if row.get("isMeta"):
        return _skill_body(text, state) if text.startswith(_SKILL_BODY) else parsing.nudge_steps(text)
    return [] if row.get("isCompactSummary") else _prompt(text, state)


def _prompt(text: str, state: Json) -> list[Step]:
    state.pop("typed", None)
    if text.startswith(("<command-name>", "<command-message>")):
        # A built-in looks the same. Only the row with the skill's body, which follows, tells them apart.
        name, arguments = (text.partition(f"<{tag}>")[2].partition("</")[0] for tag in ("command-name", "command-args"))
        state["typed"] = parsing.prompt_step(f"/{name.removeprefix('/')} {arguments}")
        return []
    return [parsing.prompt_step(text)] if text.strip() and not text.startswith(_NOT_TYPED) else []


def _skill_body(text: str, state: Json) -> list[Step]:
    folder = text.removeprefix(_SKILL_BODY).partition("\n")[0].strip().rstrip("/")
    if typed := state.pop("typed", None):
        return [typed, {"kind": "skill", "skill": typed["text"].split()[0][1:], "folder": folder}]
    called = state.pop("called", [])
    return [{"kind": "skill", "skill": called[0], "folder": folder}] if len(called) == 1 else []
