"""The read-only page and `/pass-rate`, for this machine alone."""

from flask import Flask, Response, abort, jsonify, render_template, request
from werkzeug.exceptions import HTTPException

from harness.base import clock
from harness.base.errors import HarnessError, UsageError
from harness.insight import grades, pass_rates, skill_files, skill_use
from harness.learn import changes, fitness
from harness.learn.ledger import Ledger
from harness.learn.signals import Signals
from harness.memory import bodies, entries, search
from harness.memory.store import Memory
from harness.project import slots
from harness.project.paths import PACKAGE, Project
from harness.session import audit, budget, overview
from harness.session.folder import Session
from harness.web import chart

_PAGE_SIZE, _MOST_CALLS = 50, 500
_POLICY = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'"


def create(project: Project) -> Flask:
    app = Flask(
        __name__, template_folder=f"{PACKAGE}/templates/pages", static_folder=f"{PACKAGE}/templates/pages/static"
    )
    app.jinja_env.filters["when"] = clock.to_the_minute
    app.jinja_env.filters["number"] = lambda value: f"{value:,}"
    app.context_processor(lambda: {"project_name": slots.current(project)["project_name"]})

    @app.before_request
    def refuse_foreign_host() -> None:
        """Another site's page could otherwise read this one, by pointing its own name at 127.0.0.1."""
        if request.headers.get("Host", "").partition(":")[0].lower() not in ("127.0.0.1", "localhost"):
            abort(Response("This page answers only to 127.0.0.1 and localhost.\n", 403, mimetype="text/plain"))

    @app.after_request
    def forbid_outside_content(response: Response) -> Response:
        response.headers.update({"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff"})
        return response

    @app.errorhandler(HarnessError)
    @app.errorhandler(404)
    def explain(error: Exception) -> tuple[Response | str, int]:
        status = 404 if isinstance(error, HTTPException) else 400 if isinstance(error, UsageError) else 500
        text = "There is no such page or session." if status == 404 else str(error)
        return jsonify(error=text) if request.path == "/pass-rate" else render_template("error.html", text=text), status

    @app.get("/pass-rate")
    def pass_rate() -> Response:
        if not (skill := request.args.get("skill", "").strip()):
            raise UsageError("The parameter `skill` is missing.")
        return jsonify(pass_rates.of_skill(project, skill, request.args.get("window", pass_rates.DEFAULT_WINDOW)))

    app.add_url_rule("/", "sessions", lambda: _sessions(project))
    app.add_url_rule("/sessions/<session_id>", "session", lambda session_id: _session(Session(project, session_id)))
    app.add_url_rule("/memory", "memory", lambda: _memory(project))
    app.add_url_rule("/skills", "skills", lambda: _skills(project))
    app.add_url_rule("/patterns", "patterns", lambda: _patterns(project))
    return app


def _sessions(project: Project) -> str:
    everything, settings = overview.newest_first(project), slots.current(project)
    page = max(request.args.get("page", 1, type=int), 1)
    shown = everything[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
    rows = [overview.of(session, settings) | {"grade": grades.of_session(session)} for session in shown]
    return render_template(
        "sessions.html", rows=rows, total=len(everything), page=page, more=len(everything) > page * _PAGE_SIZE
    )


def _session(session: Session) -> str:
    if not session.exists:
        abort(404)
    settings = slots.current(session.project)
    facts, calls = overview.of(session, settings), audit.calls(session)
    now = budget.of_session(session, settings)
    return render_template(
        "session.html",
        session=facts,
        grade=grades.of_session(session),
        budget=now.in_words(),
        chart=chart.layout(audit.steps(session), now.limit, settings["budget_thresholds"]),
        calls=calls[-_MOST_CALLS:],
        total=len(calls),
    )


def _memory(project: Project) -> str:
    memory, query = Memory(project, slots.current(project)["archive_after_days"]), request.args.get("q", "").strip()
    if query:
        found = memory.find(query) or search.search(memory, query, deep=True, limit=_PAGE_SIZE)
    else:
        found = sorted(memory.recent, key=lambda entry: entry["ts"], reverse=True)[:_PAGE_SIZE]
    rows = [
        entry | {"headline": entries.headline(entry), "body": bodies.body(entry).partition("\n")[2]} for entry in found
    ]
    return render_template("memory.html", rows=rows, query=query)


def _skills(project: Project) -> str:
    window = request.args.get("window") or pass_rates.DEFAULT_WINDOW
    rates, loads = pass_rates.by_skill(project, window), skill_use.load_counts(project)
    descriptions = {skill.name: skill.description for skill in skill_files.installed(project)}
    names = sorted({*descriptions, *loads, *rates}, key=lambda name: (-loads[name], name))
    return render_template(
        "skills.html",
        names=names,
        descriptions=descriptions,
        loads=loads,
        rates=rates,
        ratio=pass_rates.ratio,
        window=window,
    )


def _patterns(project: Project) -> str:
    signals, rows = Signals(project).read(), []
    for pattern_id, entry in Ledger(project).entries.items():
        words = changes.suggestion(entry) if "level" in entry else "Waits for a briefing."
        rows.append(entry | {"id": pattern_id, "words": words, "overrides": fitness.before_and_after(entry, signals)})
    return render_template("patterns.html", rows=rows)
