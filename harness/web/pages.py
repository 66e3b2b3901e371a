"""What each route shows: sessions and search, memory, one session, rules, skills and patterns."""

import math
import re
from functools import partial
from urllib.parse import quote, urlencode

from flask import Response, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from harness import api, hosts
from harness.api import Project, Session, browsing, checks, measures, searching
from harness.base import ids
from harness.guard import rule_book
from harness.insight.pass_rates import DEFAULT_WINDOW
from harness.learn import review
from harness.learn.ledger import Ledger
from harness.session import story as stories
from harness.session.story import Totals
from harness.web import chart

_PAGE_SIZE = 50
_FILTERS = ("since", "file", "branch", "host")
_RESULTS = 15
_MOST_RESULTS = 300
_WIDTH_AFTER_THE_FIRST = 450
_MAY_BE_AN_ID = re.compile(r"\S{4,}")
_TOO_LONG_FOR_CHANCE = 8
_LINE_OR_COMMIT = re.compile(r"\S+\.\w+:\d[\d-]*|[0-9a-f]{7,64}")
_SCRATCHPADS = "scratchpad"
_STORY_AT_FIRST: Totals = {**stories.SCREENFUL, "failures": 10}


class Page:
    """The part of a long list that the request asks for."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.number = _page_number()
        self.last = max(math.ceil(total / _PAGE_SIZE), 1)
        self.start = min((self.number - 1) * _PAGE_SIZE, total)
        self.end = min(self.start + _PAGE_SIZE, total)


def _page_number() -> int:
    return max(request.args.get("page", 1, type=int), 1)


def _form_fields(*names: str) -> dict[str, str]:
    """Return these fields of the form. One that is missing is empty."""
    return {name: request.args.get(name, "").strip() for name in names}


def address_with(**changes: object) -> str:
    """Return this page's address with some parameters changed, on its first page unless `page` is one of them."""
    parameters = {**request.args.to_dict(), "token": "", "page": "", **changes}
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"?{query}" if query else quote(request.path)


def home(project: Project) -> ResponseReturnValue:
    form = _form_fields("q", *_FILTERS)
    form["host"] = form["host"].lower()
    titles = [(name, hosts.facts(name).TITLE) for name in hosts.NAMES]
    shared = {"form": form, "hosts": titles, "is_filtered": any(form[name] for name in _FILTERS)}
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


def open_id(project: Project, reference: str, kind: str = "") -> ResponseReturnValue:
    """Go to whatever has that id, or offer the choice."""
    fitting = [named for named in api.identify(project, reference) if kind in ("", named["kind"])]
    if not fitting:
        abort(404, f"Nothing here has the id {reference}. It may have been forgotten.")
    if len(fitting) > 1:
        return render_template("choice.html", named=fitting, reference=reference)
    return redirect(address_of(fitting[0]))


def address_of(named: api.Named) -> str:
    if named["kind"] == "session":
        return url_for("session", session_id=named["id"])
    if named["kind"] == "passage":
        return url_for("turn", session_id=named["session"], number=named["turn"], at=named["id"], _anchor="passage")
    if named["kind"] == "rule":
        return url_for("rule", rule_id=named["id"])
    return url_for("memory", q=named["id"])


def _filters(project: Project, form: dict[str, str]) -> dict[str, str]:
    """Return the form's filters. A file or a branch that no session has by that name is taken for a part of one."""
    filters = {name: form[name] for name in _FILTERS}
    if form["file"] and not api.sessions(project, file=form["file"], limit=1):
        filters["file"] = f"**/*{project.relative(form['file'])}*"
    if form["branch"] and not api.sessions(project, branch=form["branch"], limit=1):
        filters["branch"] = f"*{form['branch']}*"
    return filters


def _sessions(project: Project, form: dict[str, str]) -> dict[str, object]:
    if any(form.values()):
        matching = api.sessions(project, skip=0, limit=None, **_filters(project, form))
        page = Page(len(matching))
        shown = matching[page.start : page.end]
    else:
        page = Page(api.session_count(project))
        shown = api.sessions(project, skip=page.start, limit=_PAGE_SIZE)
    rows = [
        {
            **overview,
            "grade": api.grade(project, Session(project, overview["id"])),
            "matching": browsing.names_with(project, overview["id"], file=form["file"], branch=form["branch"]),
        }
        for overview in shown
    ]
    is_first_screen = page.number == 1 and page.total > 0 and not any(form.values())
    week = api.totals(project, "week", since="monday") if is_first_screen else []
    return {"rows": rows, "page": page, "is_first_screen": is_first_screen, "week": next(iter(week), None)}


def _results(project: Project, form: dict[str, str]) -> dict[str, object]:
    limit = min(max(request.args.get("limit", _RESULTS, type=int), 1), _MOST_RESULTS)
    found = api.search_history(project, None, form["q"], limit=limit, **_filters(project, form))
    by_session: dict[str, list[api.Hit]] = {}
    for number, hit in enumerate(found["hits"]):
        shown = searching.narrowed(hit, _WIDTH_AFTER_THE_FIRST) if number else hit
        by_session.setdefault(hit["session"], []).append(shown)
    return {
        "found": found,
        "notes": browsing.as_filed(project, found["notes"]),
        "why": _why(project, form["q"]),
        "by_session": by_session,
        "is_cut": len(found["notes"]) + len(found["hits"]) == limit,
        "wider": min(2 * limit, _MOST_RESULTS) if limit < _MOST_RESULTS else None,
        "has_sessions": api.session_count(project) > 0,
    }


def _why(project: Project, query: str) -> api.Explanation | None:
    """Return who wrote the file, line or commit, if the query is one."""
    is_asked = _LINE_OR_COMMIT.fullmatch(query)
    if not is_asked and not re.search("[./:]", query):
        return None
    try:
        return api.why(project, None, query)
    except api.HarnessError as error:
        return {"origins": [], "text": str(error), "warnings": []} if is_asked else None


def memory(project: Project) -> ResponseReturnValue:
    form = _form_fields("q", "tier", "kind", "session")
    form["tier"] = form["tier"].lower()
    form["kind"] = form["kind"].lower()
    pad_count = api.session_count(project)
    render = partial(render_template, "memory.html", form=form, pad_count=pad_count)
    if form["tier"] == _SCRATCHPADS:
        page = Page(pad_count)
        pads = api.session_pads(project, skip=page.start, limit=_PAGE_SIZE)
        return render(listed=api.inventory(project, limit=1), pads=pads, page=page)
    filters = {name: form[name] for name in ("tier", "kind", "session")}
    try:
        checks.check_choice("tier", form["tier"], (_SCRATCHPADS, *browsing.TIERS), required=False)
        listed = api.inventory(project, form["q"], skip=(_page_number() - 1) * _PAGE_SIZE, limit=_PAGE_SIZE, **filters)
    except api.UsageError as error:
        return render(listed=api.inventory(project, limit=1), problem=str(error)), 400
    return render(listed=listed, page=Page(listed["total"]))


def session(project: Project, session_id: str) -> ResponseReturnValue:
    try:
        whole = api.story(project, None, session_id)
    except api.HarnessError:
        return open_id(project, session_id, kind="session")
    shown = Session(project, whole["id"])
    use = api.context_use(project, shown)
    form = _form_fields("text", "tool", "outcome")
    problem = ""
    try:
        calls = api.calls(project, shown, **form)
    except api.UsageError as error:
        problem = str(error)
        calls = {**api.calls(project, shown), "calls": []}
    page = Page(len(calls["calls"]))
    text = render_template(
        "session.html",
        story=whole if request.args.get("all") else stories.abridged(whole, _STORY_AT_FIRST),
        saved=api.inventory(project, session=shown.id, limit=5),
        has_record=shown.exists,
        form=form,
        problem=problem,
        outcomes=[(outcome, outcome.replace("_", " ")) for outcome in measures.OUTCOMES],
        tools=[(tool, tool) for tool in calls["tools"]],
        calls=calls,
        newest_first=calls["calls"][::-1][page.start : page.end],
        page=page,
        chart=chart.layout(use["steps"], use["limit"], use["thresholds"]),
        budget=use["in_words"],
        grade=api.grade(project, shown),
    )
    return text, 400 if problem else 200


def turn(project: Project, session_id: str, number: int) -> str:
    try:
        told = api.turn(project, session_id, number, query=request.args.get("q", ""), at=request.args.get("at", ""))
    except api.HarnessError as error:
        abort(404, str(error))
    return render_template("turn.html", turn=told)


def skills(project: Project) -> ResponseReturnValue:
    window = request.args.get("window") or DEFAULT_WINDOW
    try:
        return render_template("skills.html", window=window, skills=api.skills(project, window))
    except api.UsageError as error:
        return render_template("skills.html", window=window, problem=str(error)), 400


def rules(project: Project) -> str:
    rows = list(measures.rules_with_hits(project))
    return render_template("rules.html", rows=rows, off=rule_book.reasons_for_being_off(project))


def rule(project: Project, rule_id: str) -> ResponseReturnValue:
    rows = [row for row in measures.rules_with_hits(project) if row["id"] == rule_id]
    if not rows:
        return open_id(project, rule_id)
    sessions = list(dict.fromkeys(hit["session"] for hit in reversed(rows[0]["hits"])))
    page = Page(len(sessions))
    shown = sessions[page.start : page.end]
    met = [(each, searching.title_of(project, each), measures.calls_that_met(project, rule_id, each)) for each in shown]
    return render_template("rules.html", rows=rows, off=rule_book.reasons_for_being_off(project), met=met, page=page)


def patterns(project: Project, pattern_id: str = "") -> str:
    rows = [row for row in api.patterns(project) if pattern_id in ("", row["id"])]
    if pattern_id and not rows:
        abort(404, f"There is no pattern {pattern_id}.")
    calls = review.calls_met(project, Ledger(project).entry(pattern_id))[::-1] if pattern_id else []
    page = Page(len(calls))
    shown = calls[page.start : page.end]
    return render_template("patterns.html", rows=rows, is_one=bool(pattern_id), calls=shown, page=page)


def pass_rate(project: Project) -> Response:
    skill = request.args.get("skill", "").strip()
    if not skill:
        raise api.UsageError("The parameter `skill` is missing.")
    return jsonify(api.pass_rate(project, skill, request.args.get("window", DEFAULT_WINDOW)))
