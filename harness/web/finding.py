"""The first page, which lists sessions or searches, and the routes that open an id."""

import re

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from harness import api, hosts
from harness.api import Project, Session, searching
from harness.base import ids
from harness.web import paging

_FILTERS = ("since", "file", "branch", "host")
_RESULTS = 15
_MOST_RESULTS = 300
_WIDTH_AFTER_THE_FIRST = 450
_MAY_BE_AN_ID = re.compile(r"\S{4,}")
_TOO_LONG_FOR_CHANCE = 8


def home(project: Project) -> ResponseReturnValue:
    form = paging.typed("q", *_FILTERS)
    form["host"] = form["host"].lower()
    shared = {
        "form": form,
        "hosts": [(name, hosts.facts(name).TITLE) for name in hosts.NAMES],
        "is_filtered": any(form[name] for name in _FILTERS),
    }
    try:
        if not form["q"]:
            return render_template("sessions.html", **shared, **_sessions(project, form))
        named = api.identify(project, form["q"]) if _MAY_BE_AN_ID.fullmatch(form["q"]) else []
        if len(named) == 1 and len(ids.bare(form["q"])) >= _TOO_LONG_FOR_CHANCE:
            return redirect(address_of(named[0]))
        return render_template("results.html", **shared, named=named, **_results(project, form))
    except api.HarnessError as error:
        status = 400 if isinstance(error, api.UsageError) else 500
        return render_template("finder.html", **shared, problem=str(error)), status


def open_id(project: Project, reference: str) -> ResponseReturnValue:
    """Go to whatever has that id, or offer the choice."""
    return _one_of(api.identify(project, reference), reference)


def open_session_id(project: Project, reference: str) -> ResponseReturnValue:
    return _one_of([named for named in api.identify(project, reference) if named["kind"] == "session"], reference)


def address_of(named: api.Named) -> str:
    if named["kind"] == "session":
        return url_for("session", session_id=named["id"])
    if named["kind"] == "passage":
        return url_for("turn", session_id=named["session"], number=named["turn"])
    return url_for("memory", q=named["id"])


def _one_of(fitting: list[api.Named], reference: str) -> ResponseReturnValue:
    if not fitting:
        abort(404, f"Nothing here has the id {reference}. It may have been forgotten.")
    if len(fitting) > 1:
        return render_template("choice.html", named=fitting, reference=reference)
    return redirect(address_of(fitting[0]))


def _sessions(project: Project, form: dict[str, str]) -> dict[str, object]:
    if any(form.values()):
        matching = api.sessions(
            project, since=form["since"], file=form["file"], branch=form["branch"], host=form["host"]
        )
        page = paging.Page(paging.asked_number(), len(matching))
        shown = matching[page.start : page.end]
    else:
        page = paging.Page(paging.asked_number(), api.session_count(project))
        shown = api.sessions(project, skip=page.start, limit=paging.SIZE)
    rows = [{**overview, "grade": api.grade(project, Session(project, overview["id"]))} for overview in shown]
    return {"rows": rows, "page": page}


def _results(project: Project, form: dict[str, str]) -> dict[str, object]:
    limit = min(max(request.args.get("limit", _RESULTS, type=int), 1), _MOST_RESULTS)
    filters = {name: form[name] for name in _FILTERS}
    found = api.search_history(project, None, form["q"], limit=limit, **filters)
    by_session: dict[str, list[api.Hit]] = {}
    for number, hit in enumerate(found["hits"]):
        shown = searching.narrowed(hit, _WIDTH_AFTER_THE_FIRST) if number else hit
        by_session.setdefault(hit["session"], []).append(shown)
    is_cut = len(found["notes"]) + len(found["hits"]) == limit
    return {
        "found": found,
        "by_session": by_session,
        "is_cut": is_cut,
        "wider": min(2 * limit, _MOST_RESULTS) if limit < _MOST_RESULTS else None,
        "has_sessions": api.session_count(project) > 0,
    }
