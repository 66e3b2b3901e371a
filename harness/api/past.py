"""The sessions: the list of them, and telling, carrying on or forgetting one."""

import json
import os
import time
from itertools import islice
from typing import get_args

from harness import hosts
from harness.api import checks
from harness.api.projects import read_memory, row_and_parts
from harness.base import HarnessError, UsageError, clock, jsonl, when
from harness.base.locks import locked
from harness.history import excerpts
from harness.project import Project, say, slots
from harness.session import Session, lookup, now, opening, prices, scratchpad, telling
from harness.session import branch_story as branch_stories
from harness.session import story as stories
from harness.session import totals as sums
from harness.session.now import ListedSession
from harness.session.story import Carried, Continuation, Forgotten, Story
from harness.session.totals import Grouping, Total
from harness.store import record as records
from harness.store.sessions import PROJECT, forgotten_ids, ids, set_flag

_NEVER = "~"  # sorts after every time


def sessions(
    project: Project,
    *,
    skip: int = 0,
    limit: int | None = None,
    since: str | None = None,
    until: str | None = None,
    file: str | None = None,
    branch: str | None = None,
    host: str | None = None,
) -> list[ListedSession]:
    """List the live sessions, then the others, newest first. No transcript after `skip` and `limit` is read.

    `since` and `until` are spans or dates, as on the command line. `file` is an edited file, or a folder or a glob.
    """
    checks.check_at_least("skip", skip, 0)
    checks.check_at_least("limit", limit, 1)
    wanted, end = _filter_and_end(project, since, until, file, branch, host)
    live = now.live(project)
    rows = lookup.rows(project, wanted, first=live)
    found = (row for row in rows if (row["overview"]["started"] or row["overview"]["updated"]) < end)
    chosen = islice(islice(found, skip, None), limit)
    listed = [now.listed(project, row, live.get(row["overview"]["id"])) for row in chosen]
    return sorted(listed, key=now.rank, reverse=True)


def totals(
    project: Project,
    by: Grouping,
    *,
    since: str | None = None,
    until: str | None = None,
    file: str | None = None,
    branch: str | None = None,
    host: str | None = None,
) -> list[Total]:
    """Add up tokens and money by local "day" or "week", the latest first, or by "branch", "model" or "host".

    The filters are those of `sessions`. Just what was spent within the span, and on the branch, counts.
    """
    checks.check_choice("by", by, get_args(Grouping))
    wanted, end = _filter_and_end(project, since, until, file, branch, host)
    return sums.of(project, lookup.rows(project, wanted), by, wanted, end)


def _filter_and_end(
    project: Project, since: str | None, until: str | None, file: str | None, branch: str | None, host: str | None
) -> tuple[lookup.Filter, str]:
    checks.check_choice("host", host, hosts.NAMES, required=False)
    start = clock.since(since) if since else ""
    end = clock.stamp(when.end_of(until, time.time())) if until else _NEVER
    if end <= start:
        raise UsageError(f"The span would end ({until}) before it starts.")
    return lookup.Filter(since=start, file=project.relative(file or ""), branch=branch or "", host=host or ""), end


def session_count(project: Project) -> int:
    """Return how many sessions there are, without reading any."""
    return len(lookup.listed_ids(project))


def story(project: Project, session: Session | None, reference: str) -> Story:
    """Return the story of the session whose id is, starts with or ends with `reference`.

    `session` is the one that asks. It gets an abridged story, which counts as a fetch and may raise `CapReachedError`.
    """
    told = stories.of(*row_and_parts(project, reference))
    told["cost"] = prices.cost_of(sums.spending(project, told))
    if not session:
        return told
    checks.take_fetch(project, session, told["id"])
    return telling.for_a_model(told)


def branch_story(project: Project, session: Session | None, branch: str) -> branch_stories.BranchStory:
    """Return what every session did on a branch, oldest first, with the decisions and what is open.

    `session` is the one that asks. It gets an abridged story, which counts as a fetch and may raise `CapReachedError`.
    """
    told = branch_stories.of(read_memory(project), branch)
    if not session:
        return told
    checks.take_fetch(project, session, f"branch {told['branch']}")
    return branch_stories.for_a_model(told)


def continuation(project: Project, session: Session | None, reference: str, *, host: str | None = None) -> Continuation:
    """Return how to start a host on that session, by default its own. This starts nothing, and no session may ask."""
    if session:
        raise HarnessError(
            "Refused: `harness continue` starts a host, which is for the user to do in a terminal.\n"
            "`harness show` tells a session's story."
        )
    row, parts = row_and_parts(project, reference)
    told = stories.of(row, parts)
    host = host or told["host"]
    checks.check_choice("host", host, hosts.NAMES)
    facts = hosts.facts(host)
    past = Session(project, told["id"])
    # A host finds a session by its transcript, and by the folder that it was started in.
    is_whole = row["resumable"] and os.path.isfile(past.transcript) and os.path.isdir(row["folder"])
    if is_whole and told["host"] == host:
        command = [facts.EXECUTABLE, facts.RESUME, told["id"]]
        return {"host": host, "command": command, "folder": row["folder"], "carried": None}
    if project.paused:
        raise HarnessError("harness is paused here, so a new session would be told nothing. Run `harness resume`.")
    if host not in hosts.reached_by(slots.current(project)["hosts"]):
        raise HarnessError(
            f"{facts.TITLE} is not wired to this project, so a new session would be told nothing.\n"
            f"Add {host} to the slot `hosts` and run `harness init`, or choose another with --in."
        )
    pad = told["scratchpad"]
    closing = excerpts.quoted(scratchpad.TITLE + scratchpad.compact(pad))
    rest = telling.quoted(telling.for_a_model({**told, "scratchpad": {}}))
    carried = opening.handed_on(past, pad, "\n".join([say("story.continued"), closing, rest]))
    return {"host": host, "command": [facts.EXECUTABLE], "folder": project.root, "carried": carried}


def leave_story(project: Project, host: str, carried: Carried) -> None:
    """Leave it for the next new session of that host in this checkout, for as long as this process lives.

    It is no variable, since a host may run its hooks from a server that was started earlier.
    """
    left = json.dumps({"pid": os.getpid(), "carried": carried})
    set_flag(records.of(project), PROJECT, opening.story_flag(project, host), left)


def forget_session(project: Project, reference: str) -> Forgotten:
    """Remove a session's text from every store and copy, for good. The notes that it saved on purpose stay."""
    from harness.insight import grades
    from harness.session import forgetting

    session = Session(project, lookup.full_id(reference, forgettable_ids(project)))
    with locked(project.personal("metrics/.lock")):
        jsonl.drop_rows(grades.history_file(project), lambda grade: grade.get("sessionId") == session.id)
    snapshots = forgetting.forget(session)
    notes = [entry["id"] for entry in read_memory(project).live if entry.get("session") == session.id]
    return {"id": session.id, "snapshots": snapshots, "notes_kept": notes}


def forgettable_ids(project: Project) -> list[str]:
    """A session that has expired may still have snapshots, and forgetting one twice is no error."""
    from harness.session import forgetting

    record = records.of(project)
    return [*ids(record), *forgotten_ids(record), *forgetting.ids_with_snapshots(project)]
