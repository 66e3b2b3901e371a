"""What the hosts tell an MCP server about who is calling, in a request's `_meta`."""

from harness.base.jsonl import text_at

_CALL_KEYS = ("claudecode/toolUseId", "callId")  # Claude Code's and Codex's
_SESSION_KEY = "sessionId"  # Codex's


def call_id(meta: object) -> str:
    """Return the id under which PreToolUse saw this call, or "" if the client gives none."""
    return next((found for key in _CALL_KEYS if (found := text_at(meta, key))), "")


def session_id(meta: object) -> str:
    return text_at(meta, _SESSION_KEY)
