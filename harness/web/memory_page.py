"""The three tiers of memory."""

from flask import render_template
from flask.typing import ResponseReturnValue

from harness import api
from harness.api import Project, arguments, browsing
from harness.web import paging

_SCRATCHPADS = "scratchpad"


def memory(project: Project) -> ResponseReturnValue:
    form = paging.typed("q", "tier", "kind", "session")
    form["tier"] = form["tier"].lower()
    form["kind"] = form["kind"].lower()
    pads = api.session_count(project)
    try:
        if form["tier"]:
            arguments.check_choice("tier", form["tier"], (_SCRATCHPADS, *browsing.TIERS))
        shown = _scratchpads(project, pads) if form["tier"] == _SCRATCHPADS else _entries(project, form)
    except api.UsageError as error:
        counts = api.inventory(project, limit=1)
        return render_template("memory.html", form=form, pad_count=pads, listed=counts, problem=str(error)), 400
    return render_template("memory.html", form=form, pad_count=pads, **shown)


def _scratchpads(project: Project, total: int) -> dict[str, object]:
    page = paging.Page(paging.asked_number(), total)
    pads = api.session_pads(project, skip=page.start, limit=paging.SIZE)
    return {"listed": api.inventory(project, limit=1), "pads": pads, "page": page}


def _entries(project: Project, form: dict[str, str]) -> dict[str, object]:
    number = paging.asked_number()
    listed = api.inventory(
        project,
        form["q"],
        tier=form["tier"],
        kind=form["kind"],
        session=form["session"],
        skip=(number - 1) * paging.SIZE,
        limit=paging.SIZE,
    )
    return {"listed": listed, "page": paging.Page(number, listed["total"])}
