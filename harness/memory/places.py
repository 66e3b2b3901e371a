"""The files that hold memory."""

from harness.base import files, fingerprint
from harness.project import GLOBAL, Project, user_path

# These two and the checkpoints are CCC-MAGI's.
FLAT_FILE = "memory/observations.jsonl"
DECISION_LOG = "memory/decision-log.md"


def shared_file(project: Project) -> str:
    return project.committed("memory/decisions.jsonl")


def recall_files(project: Project) -> tuple[str, str]:
    """Return the personal files that are not archived: that of the notes, then that of the snapshots."""
    folder = project.personal("memory/sessions/recall")
    return f"{folder}/observations.jsonl", f"{folder}/snapshots.jsonl"


def global_file() -> str:
    """Return the notes that hold in all of this person's projects: the personal ones of their own store."""
    return user_path(f"{GLOBAL}/.harness/memory/sessions/recall/observations.jsonl")


def archive_folder(project: Project) -> str:
    return project.personal("memory/sessions/archive")


def archive_files(project: Project) -> list[str]:
    folder = archive_folder(project)
    return [f"{folder}/{name}" for name in files.names(folder) if name.endswith(".jsonl")]


def lock_file(project: Project) -> str:
    return project.personal("memory/sessions/.lock")


def strays_flag(project: Project) -> str:
    """Return a file that exists while this checkout's shared file lacks the line of some personal copy."""
    return project.personal(f"state/cache/strays-{fingerprint(project.root)}")


def checkpoint_files(project: Project, inside: str = "") -> list[str]:
    folder = project.personal(f"state/workflow-checkpoints{inside}")
    return [f"{folder}/{name}" for name in files.names(folder) if name.endswith(".json")]


def note_sources(project: Project) -> list[str]:
    """Return every file that can hold a decision or a failure that is not archived."""
    older = [project.personal(FLAT_FILE), project.personal(DECISION_LOG), *checkpoint_files(project)]
    return [shared_file(project), recall_files(project)[0], global_file(), *older]
