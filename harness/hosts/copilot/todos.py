"""Copilot CLI's plan is a table that the model changes by SQL, so its statements are run again on a copy in memory."""

import sqlite3
from contextlib import closing

from harness.base.redact import redact
from harness.base.shapes import Step
from harness.hosts.copilot.shapes import CopilotState
from harness.hosts.parsing import plan_step

_TABLES = """
CREATE TABLE todos (id PRIMARY KEY, title, description, status DEFAULT 'pending', created_at, updated_at);
CREATE TABLE todo_deps (todo_id, depends_on);
"""
_MOST_INSTRUCTIONS = 100_000
_LONGEST_VALUE = 100_000
_ROWS = "SELECT '' || id, substr('' || title, 1, 200), '' || status FROM todos ORDER BY rowid LIMIT 50"


def after(query: str, state: CopilotState) -> list[Step]:
    """Return the plan as the query leaves it, if that is a change."""
    try:
        todos = _run(redact(query), state["todos"])
    except sqlite3.Error:
        return []
    if todos == state["todos"]:
        return []
    state["todos"] = todos
    return [plan_step([(title, "completed" if status == "done" else status) for _, title, status in todos])]


def _run(query: str, todos: list[list[str]]) -> list[list[str]]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_TABLES)
        database.executemany("INSERT INTO todos (id, title, status) VALUES (?, ?, ?)", todos)
        # The query is a model's: it may open no file, and must end soon.
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        database.set_progress_handler(lambda: 1, _MOST_INSTRUCTIONS)
        database.executescript(query)
        return [[str(value or "") for value in row] for row in database.execute(_ROWS)]
