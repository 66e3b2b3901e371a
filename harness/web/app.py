"""The routes of the read-only page and `/pass-rate`, and what keeps them to their owner."""

import secrets
from functools import partial

from flask import Flask, Response, abort, current_app, jsonify, render_template, request
from werkzeug.exceptions import NotFound

from harness.api import HarnessError, Project, UsageError
from harness.project import PACKAGE, slots
from harness.web import filters, pages

_OWN_NAMES = ("127.0.0.1", "localhost")
_POLICY = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'"


def create(project: Project) -> Flask:
    """Return the application that shows the project to whoever has its `config["TOKEN"]`."""
    templates = f"{PACKAGE}/templates/pages"
    app = Flask(__name__, template_folder=templates, static_folder=f"{templates}/static")
    app.config["TOKEN"] = secrets.token_hex(24)
    app.jinja_options = {"finalize": filters.visible, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(filters.BY_NAME)
    app.jinja_env.globals.update(address_with=pages.address_with, address_of=pages.address_of)
    app.context_processor(lambda: {"project_name": slots.current(project)["project_name"], "paused": project.paused})

    app.before_request(_refuse_strangers)
    app.after_request(_with_cookie_and_policy)
    app.register_error_handler(404, _not_found)
    app.register_error_handler(UsageError, lambda error: _error(str(error), 400))
    app.register_error_handler(HarnessError, lambda error: _error(str(error), 500))

    app.add_url_rule("/", "sessions", partial(pages.home, project))
    app.add_url_rule("/sessions/<session_id>", "session", partial(pages.session, project))
    app.add_url_rule("/sessions/<session_id>/turns/<int:number>", "turn", partial(pages.turn, project))
    app.add_url_rule("/id/<path:reference>", "open_id", partial(pages.open_id, project))
    app.add_url_rule("/memory", "memory", partial(pages.memory, project))
    app.add_url_rule("/skills", "skills", partial(pages.skills, project))
    app.add_url_rule("/patterns", "patterns", partial(pages.patterns, project))
    app.add_url_rule("/patterns/<pattern_id>", "pattern", partial(pages.patterns, project))
    app.add_url_rule("/rules", "rules", partial(pages.rules, project))
    app.add_url_rule("/rules/<path:rule_id>", "rule", partial(pages.rule, project))
    app.add_url_rule("/pass-rate", "pass_rate", partial(pages.pass_rate, project))
    return app


def _refuse_strangers() -> None:
    # Another site could read the page by pointing its own name at 127.0.0.1.
    if request.headers.get("Host", "").partition(":")[0].lower() not in _OWN_NAMES:
        abort(Response("This page answers only to 127.0.0.1 and localhost.\n", 403, mimetype="text/plain"))
    # Any account on the machine can reach the port. `/pass-rate` holds nobody's words, and is for programs.
    has_token = _is_token(request.args.get("token", "")) or _is_token(request.cookies.get(_cookie_name(), ""))
    if not has_token and request.path != "/pass-rate":
        abort(Response("Open the address that `harness serve` printed in its terminal.\n", 403, mimetype="text/plain"))


def _with_cookie_and_policy(response: Response) -> Response:
    if _is_token(request.args.get("token", "")):
        response.set_cookie(_cookie_name(), request.args["token"], httponly=True, samesite="Lax")
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


def _is_token(given: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, current_app.config["TOKEN"])


def _cookie_name() -> str:
    """A browser shares cookies among ports, and two projects may be served at once."""
    return f"harness-{request.environ['SERVER_PORT']}"


def _not_found(error: NotFound) -> tuple[Response | str, int]:
    return _error(str(error.description) if request.endpoint else "There is no such page.", 404)


def _error(text: str, status: int) -> tuple[Response | str, int]:
    if request.path == "/pass-rate":
        return jsonify(error=text), status
    return render_template("error.html", text=text), status
