"""Where history is kept: outside the project, so that `git clean` leaves it."""

from harness.base.text import safe_name
from harness.project.paths import Project

SUFFIX = ".jsonl"


def sessions_folder(project: Project) -> str:
    return project.outside("history/sessions")


def session_file(project: Project, session_id: str) -> str:
    return f"{sessions_folder(project)}/{safe_name(session_id)}{SUFFIX}"


def forgotten_mark(project: Project, session_id: str) -> str:
    return project.outside(f"history/forgotten/{safe_name(session_id)}")


def index_file(project: Project) -> str:
    return project.outside("history/index.sqlite")
