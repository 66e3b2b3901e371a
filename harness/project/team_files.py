"""Adding lines to the committed files of decisions and rules, also from inside a sandbox."""

from harness.base import files
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.project import inbox
from harness.project.paths import Project
from harness.project.shapes import TeamFile, TeamParcel


def add(project: Project, name: TeamFile, lines: str) -> None:
    parcel: TeamParcel = {"file": name, "lines": lines}
    inbox.write_or_leave(project, lambda: append_once(project, name, lines), "team", parcel)


def append_once(project: Project, name: TeamFile, lines: str, patience: float = COMMAND_PATIENCE) -> None:
    """Append unless the file ends so already: parallel hooks may each take in the same parcel."""
    paths = {
        "decisions": project.committed("memory/decisions.jsonl"),
        "rules": project.in_force(".harness/rules.jsonl"),
    }
    path = paths[name]
    # The lock is in this checkout, where a command that is sandboxed in a worktree can take it.
    with locked(project.committed(f"state/{name}.lock"), patience):
        if not files.read_text(path).endswith(lines):
            files.append(path, lines.encode(), files.SHARED, durable=True)
