"""Carrying on a past session: by its host's own resume, or in a new session that is told its story."""

import json
import os

from harness import hosts
from harness.base import HarnessError
from harness.history.excerpts import quoted
from harness.project import Project, Slots, say
from harness.session import Session, opening, scratchpad, telling
from harness.session.story import Carried, Continuation, Story
from harness.store import record as records
from harness.store import sessions
from harness.store.sessions import PROJECT, Listing


def planned(project: Project, slots: Slots, row: Listing, story: Story, host: str) -> Continuation:
    """Return the way to continue in that host. Raise if a new session is needed and would not be told."""
    facts = hosts.facts(host)
    session = Session(project, story["id"])
    # A host finds a session by its transcript, and by the folder that it was started in.
    is_whole = row["resumable"] and os.path.isfile(session.transcript) and os.path.isdir(row["folder"])
    if is_whole and row["overview"]["host"] == host:
        command = [facts.EXECUTABLE, facts.RESUME, story["id"]]
        return {"host": host, "command": command, "folder": row["folder"], "carried": None}
    if project.paused:
        raise HarnessError("harness is paused here, so a new session would be told nothing. Run `harness resume`.")
    if host not in hosts.reached_by(slots["hosts"]):
        raise HarnessError(
            f"{facts.TITLE} is not wired to this project, so a new session would be told nothing.\n"
            f"Add {host} to the slot `hosts` and run `harness init`, or choose another with --in."
        )
    return {"host": host, "command": [facts.EXECUTABLE], "folder": project.root, "carried": _carried(session, story)}


def leave_story(project: Project, host: str, carried: Carried) -> None:
    """Leave it for the next new session of that host in this checkout, for as long as this process lives.

    It is no variable, since a host may run its hooks from a server that was started earlier.
    """
    left = json.dumps({"pid": os.getpid(), "carried": carried})
    sessions.set_flag(records.of(project), PROJECT, opening.story_flag(project, host), left)


def _carried(session: Session, story: Story) -> Carried:
    told = telling.quoted(telling.for_a_model({**story, "scratchpad": {}}))
    closing = scratchpad.TITLE + scratchpad.compact(story["scratchpad"])
    return opening.handed_on(session, story["scratchpad"], "\n".join([say("story.continued"), quoted(closing), told]))
