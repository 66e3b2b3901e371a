"""Carrying on a past session: by its host's own resume, or in a new session that is told its story."""

import os

from harness import hosts
from harness.base.errors import HarnessError
from harness.history.quoting import quoted
from harness.project.messages import say
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.session import scratchpad, telling
from harness.session.shapes import Sections
from harness.session.story_shapes import Carried, Continuation, Row, Story


def planned(project: Project, slots: Slots, row: Row, story: Story, host: str) -> Continuation:
    """Return the way to continue in that host. Raise if a new session is needed and would not be told."""
    facts = hosts.facts(host)
    if _can_resume(row, host):
        return {
            "host": host,
            "command": [facts.EXECUTABLE, facts.RESUME, story["id"]],
            "folder": row["folder"],
            "carried": None,
        }
    if project.paused:
        raise HarnessError("harness is paused here, so a new session would be told nothing. Run `harness resume`.")
    if host not in hosts.reached_by(slots["hosts"]):
        raise HarnessError(
            f"{facts.TITLE} is not wired to this project, so a new session would be told nothing.\n"
            f"Add {host} to the slot `hosts` and run `harness init`, or choose another with --in."
        )
    return {"host": host, "command": [facts.EXECUTABLE], "folder": project.root, "carried": _carried(story)}


def _can_resume(row: Row, host: str) -> bool:
    """A host finds a session by its transcript, and by the folder that it was started in."""
    is_whole = row["resumable"] and os.path.isfile(row["transcript"]) and os.path.isdir(row["folder"])
    return row["overview"]["host"] == host and is_whole


def _carried(story: Story) -> Carried:
    without_its_end: Story = {**story, "scratchpad": {}}
    told = telling.quoted(telling.for_a_model(without_its_end))
    closing = scratchpad.render({name: story["scratchpad"].get(name, []) for name in scratchpad.HEADINGS})
    text = "\n".join([say("story.continued"), quoted(closing), told])
    kept: Sections = {
        name: lines for name, lines in story["scratchpad"].items() if name in ("objective", "next", "context")
    }
    return {"text": text, "inherited": kept}
