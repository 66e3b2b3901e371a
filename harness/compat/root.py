"""The modules that stood loose in `harness/`."""

import re

from harness.base import redact
from harness.base.errors import UsageError
from harness.project import paths
from harness.shell import line


def window_seconds(window: str) -> float:
    """Commands used to take only a span, written just so."""
    units = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
    part = r"(\d+(?:\.\d+)?)([smhdw])"
    if re.fullmatch(f"(?:{part})+", window, re.ASCII):
        seconds = sum(float(number) * units[unit] for number, unit in re.findall(part, window))
        if seconds > 0:
            return seconds
    raise UsageError(f"{window!r} is not a time window. Write it like 30m, 24h, 1h30m, 7d or 1.5d.")


MOVED = {
    "harness.cache": "harness.project.cache",
    "harness.clock": "harness.base.clock",
    "harness.commit_options": "harness.shell.commit_options",
    "harness.errors": "harness.base.errors",
    "harness.files": "harness.base.files",
    "harness.git": "harness.project.git",
    "harness.globs": "harness.base.globs",
    "harness.health": "harness.project.health",
    "harness.inbox": "harness.project.inbox",
    "harness.jsonl": "harness.base.jsonl",
    "harness.lines": "harness.base.lines",
    "harness.locks": "harness.base.locks",
    "harness.messages": "harness.project.messages",
    "harness.paragraphs": "harness.project.paragraphs",
    "harness.patches": "harness.shell.patches",
    "harness.project": "harness.project.paths",
    "harness.redact": "harness.base.redact",
    "harness.rendering": "harness.project.rendering",
    "harness.shapes": "harness.base.shapes",
    "harness.shell": "harness.shell.argv",
    "harness.shell_edits": "harness.shell.edits",
    "harness.shell_steps": "harness.shell.steps",
    "harness.shell_syntax": "harness.shell.syntax",
    "harness.slot_block": "harness.project.slot_block",
    "harness.slots": "harness.project.slots",
    "harness.text": "harness.base.text",
    "harness.tokens": "harness.base.tokens",
}
NAMES: dict[str, dict[str, object]] = {
    "harness.clock": {"window_seconds": window_seconds},
    "harness.redact": {"brief": redact.redacted_line},
    "harness.shell": {"commands": line.commands_of, "without_contents": line.without_contents},
    "harness.slots": {"SCHEMA": paths.SLOT_SCHEMA},
}
