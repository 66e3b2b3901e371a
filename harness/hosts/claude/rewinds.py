"""Claude Code's rewinds. The dropped rows stay in the file, and the next prompt names an earlier row as its parent."""

from harness.base import steps
from harness.base.jsonl import object_at, text_at
from harness.base.shapes import Json, Step
from harness.hosts import parsing
from harness.hosts.shapes import Thread

_START = "start"  # stands for the parent of the first row


def follow(row: Json, thread: Thread) -> list[Step]:
    """Note where the row hangs in the conversation. Return a rewind if it carries on from before a prompt."""
    own = text_at(row, "uuid")[-12:]
    if not own or "parentUuid" not in row:
        return []
    parent = (text_at(row, "parentUuid") or text_at(row, "logicalParentUuid"))[-12:] or _START
    thread["linked"] = thread["linked"] or parent != _START
    if row["type"] == "assistant":
        thread["last_reply"] = own
        return []
    if row["type"] == "user" and _is_result(row):
        return []
    if not _carries_on(row, parent):
        if parent in thread["points"]:  # such as a hook's output, which comes between that row and the prompt
            parsing.keep(thread["points"], own, thread["points"][parent])
        return []
    found = back_to(parent, thread) if thread["linked"] else []
    for point in (parent, thread["last_reply"]):
        if point and point not in thread["points"]:
            parsing.keep(thread["points"], point, thread["prompts"])
    return found


def back_to(row_id: str, thread: Thread) -> list[Step]:
    """Return the rewind that makes this row the last, if any prompt came after it. No id stands for the start."""
    kept = thread["points"].get(row_id[-12:], thread["prompts"]) if row_id else 0
    dropped = thread["prompts"] - kept
    if dropped <= 0:
        return []
    thread["prompts"] = kept
    thread["last_reply"] = ""
    thread["points"] = {point: before for point, before in thread["points"].items() if before <= kept}
    return [steps.rewind(dropped)]


def _is_result(row: Json) -> bool:
    content = object_at(row, "message").get("content")
    return isinstance(content, list) and any("tool_use_id" in block for block in content)


def _carries_on(row: Json, parent: str) -> bool:
    """Return whether the row is a message or a compaction, which the host hangs on the true end of the conversation."""
    if row.get("subtype") == "compact_boundary":
        return parent != _START
    return row["type"] == "user" and not row.get("isMeta") and not row.get("isCompactSummary")
