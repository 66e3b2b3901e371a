"""The part of the wire format that several hosts share."""

from __future__ import annotations

from harness.base.jsonl import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.hosts.events import Reply

EVENT_TITLES = {
    "session-start": "SessionStart",
    "user-prompt-submit": "UserPromptSubmit",
    "pre-tool-use": "PreToolUse",
    "post-tool-use": "PostToolUse",
    "stop": "Stop",
    "pre-compact": "PreCompact",
    "session-end": "SessionEnd",
}


def joined_text(content: object) -> str:
    """A message's content is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := text_at(block, "text")))
    return content if isinstance(content, str) else ""


def standard_output(event_name: str, reply: Reply) -> Json:
    output: Json = {}
    specific: Json = {}
    if reply.deny or reply.ask:
        specific["permissionDecision"] = "deny" if reply.deny else "ask"
        specific["permissionDecisionReason"] = reply.deny or reply.ask
    if reply.context:
        specific["additionalContext"] = "\n\n".join(reply.context)
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": EVENT_TITLES[event_name], **specific}
    if reply.notices:
        output["systemMessage"] = "\n".join(reply.notices)
    if reply.keep_going:
        output |= {"decision": "block", "reason": reply.keep_going}
    return output
