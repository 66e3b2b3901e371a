"""The project's scripts. The agent can write to them, so what runs is the copy that the last `init` approved."""

from __future__ import annotations

import os

from harness.base import files
from harness.project.messages import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.project.paths import Project
    from harness.project.shapes import Slots

TYPECHECK, BANS, CYCLES = CHECKS = ("precommit-typecheck.sh", "lint-bans.sh", "precommit-cycles.sh")
FORMAT, POST_MIGRATION, AUDITOR = "format-edit.sh", "post-migration.sh", "auditor-gate.sh"
ALL = (*CHECKS, FORMAT, POST_MIGRATION, AUDITOR)
OFF = "exit 0  # off: "
_NEEDED_SLOT = {BANS: "anti_flag_rules", CYCLES: "dependency_flow", FORMAT: "format_on_edit"}


def source(project: Project, name: str) -> str:
    return project.in_force(f".harness/scripts/{name}")


def approved(project: Project, name: str) -> str:
    return project.outside(f"scripts/{name}")


def runnable(text: str) -> str:
    """A shell chokes on a BOM and on CRLF."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def command(project: Project, name: str) -> list[str]:
    path = approved(project, name)
    return [path] if files.read_bytes(path).startswith(b"#!") else ["sh", path]


def remark(project: Project, name: str) -> str:
    """What to say if the project's script is not the approved one."""
    if not os.path.exists(source(project, name)):
        return ""
    if not os.path.exists(approved(project, name)):
        return say("guard.script-unapproved", name=name)
    same = runnable(files.read_text(source(project, name))) == files.read_text(approved(project, name))
    return "" if same else say("guard.script-changed", name=name)


def why_off(name: str, text: str, slots: Slots) -> str:
    """Empty if the script is on."""
    if name in _NEEDED_SLOT and not slots[_NEEDED_SLOT[name]]:
        return f"the slot {_NEEDED_SLOT[name]} is not set"
    return f"\n{text}".partition(f"\n{OFF}")[2].partition("\n")[0].strip() if text else "there is no such script"


def checks_on(project: Project, slots: Slots) -> list[str]:
    texts = {
        name: files.read_text(approved(project, name)) or files.read_text(source(project, name)) for name in CHECKS
    }
    return [name for name, text in texts.items() if not why_off(name, text, slots)]
