"""The routes of the read-only page and `/pass-rate`, and what keeps them to this machine."""

from functools import partial

from flask import Flask, Response, abort, jsonify, render_template, request
from werkzeug.exceptions import NotFound

from harness.api import HarnessError, Project, UsageError
from harness.project import slots
from harness.project.paths import PACKAGE
from harness.web import finding, memory_page, pages, paging, reading, session_page, wording

_OWN_NAMES = ("127.0.0.1", "localhost")
_POLICY = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'"


def create(project: Project) -> Flask:
    """Return the application that shows the project."""
    templates = f"{PACKAGE}/templates/pages"
    app = Flask(__name__, template_folder=templates, static_folder=f"{templates}/static")
    app.jinja_options = {"finalize": wording.visible, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(wording.FILTERS, reading=reading.of)
    app.jinja_env.globals.update(address_with=paging.address_with, address_of=finding.address_of)
    app.context_processor(lambda: {"project_name": slots.current(project)["project_name"]})

    app.before_request(_refuse_foreign_host)
    app.after_request(_forbid_outside_content)
    app.register_error_handler(404, _not_found)
    app.register_error_handler(UsageError, lambda error: _error(str(error), 400))
    app.register_error_handler(HarnessError, lambda error: _error(str(error), 500))

    app.add_url_rule("/", "sessions", partial(finding.home, project))
    app.add_url_rule("/sessions/<session_id>", "session", partial(session_page.session, project))
    app.add_url_rule("/sessions/<session_id>/turns/<int:number>", "turn", partial(session_page.turn, project))
    app.add_url_rule("/id/<path:reference>", "open_id", partial(finding.open_id, project))
    app.add_url_rule("/memory", "memory", partial(memory_page.memory, project))
    app.add_url_rule("/skills", "skills", partial(pages.skills, project))
    app.add_url_rule("/patterns", "patterns", partial(pages.patterns, project))
    app.add_url_rule("/pass-rate", "pass_rate", partial(pages.pass_rate, project))
    return app


def _refuse_foreign_host() -> None:
    """Refuse other names, or another site could read the page by pointing its own name at 127.0.0.1."""
    name = request.headers.get("Host", "").partition(":")[0]
    if name.lower() not in _OWN_NAMES:
        abort(Response("This page answers only to 127.0.0.1 and localhost.\n", 403, mimetype="text/plain"))


def _forbid_outside_content(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _not_found(error: NotFound) -> tuple[Response | str, int]:
    return _error(str(error.description) if request.endpoint else "There is no such page.", 404)


def _error(text: str, status: int) -> tuple[Response | str, int]:
    if request.path == "/pass-rate":
        return jsonify(error=text), status
    return render_template("error.html", text=text), status
