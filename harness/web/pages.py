"""One function for each route. It gathers what the route's template shows."""

from flask import Response, abort, jsonify, render_template, request

from harness import api
from harness.api import Project, Session
from harness.insight import grades, pass_rates, skill_files, skill_use
from harness.learn import proposals
from harness.memory import bodies, entries
from harness.project import slots
from harness.session import audit
from harness.session.folder import all_sessions
from harness.web import chart

_PAGE_SIZE = 50
_MOST_CALLS = 500


def sessions(project: Project) -> str:
    page = max(request.args.get("page", 1, type=int), 1)
    overviews = api.sessions(project, skip=(page - 1) * _PAGE_SIZE, limit=_PAGE_SIZE)
    rows = [{**overview, "grade": grades.of_session(Session(project, overview["id"]))} for overview in overviews]
    total = len(all_sessions(project))
    return render_template("sessions.html", rows=rows, total=total, page=page, more=total > page * _PAGE_SIZE)


def session(project: Project, session_id: str) -> str:
    shown = Session(project, session_id)
    if not shown.exists:
        abort(404)
    status = api.status(project, shown)
    calls = audit.calls(shown)
    thresholds = slots.current(project)["budget_thresholds"]
    return render_template(
        "session.html",
        session=status["overview"],
        grade=grades.of_session(shown),
        budget=status["budget_in_words"],
        chart=chart.layout(audit.steps(shown), status["budget"]["limit"], thresholds),
        calls=calls[-_MOST_CALLS:],
        total=len(calls),
    )


def memory(project: Project) -> str:
    query = request.args.get("q", "").strip()
    rows = []
    for entry in api.browse(project, query, limit=_PAGE_SIZE):
        below_its_line = bodies.body(entry).partition("\n")[2]
        rows.append({**entry, "headline": entries.headline(entry), "body": below_its_line})
    return render_template("memory.html", rows=rows, query=query)


def skills(project: Project) -> str:
    window = request.args.get("window") or pass_rates.DEFAULT_WINDOW
    rates = pass_rates.by_skill(project, window)
    loads = skill_use.load_counts(project)
    descriptions = {skill.name: skill.description for skill in skill_files.installed(project)}
    most_loaded_first = sorted({*descriptions, *loads, *rates}, key=lambda name: (-loads[name], name))
    return render_template(
        "skills.html",
        names=most_loaded_first,
        descriptions=descriptions,
        loads=loads,
        rates=rates,
        ratio=pass_rates.ratio,
        window=window,
    )


def patterns(project: Project) -> str:
    return render_template("patterns.html", rows=proposals.overviews(project))


def pass_rate(project: Project) -> Response:
    skill = request.args.get("skill", "").strip()
    if not skill:
        raise api.UsageError("The parameter `skill` is missing.")
    window = request.args.get("window", pass_rates.DEFAULT_WINDOW)
    return jsonify(pass_rates.of_skill(project, skill, window))
