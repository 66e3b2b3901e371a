"""The pages on skills and patterns, and `/pass-rate`."""

from flask import Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from harness import api
from harness.api import Project
from harness.insight.pass_rates import DEFAULT_WINDOW


def skills(project: Project) -> ResponseReturnValue:
    window = request.args.get("window") or DEFAULT_WINDOW
    try:
        return render_template("skills.html", window=window, skills=api.skills(project, window))
    except api.UsageError as error:
        return render_template("skills.html", window=window, problem=str(error)), 400


def patterns(project: Project) -> str:
    return render_template("patterns.html", rows=api.patterns(project))


def pass_rate(project: Project) -> Response:
    skill = request.args.get("skill", "").strip()
    if not skill:
        raise api.UsageError("The parameter `skill` is missing.")
    return jsonify(api.pass_rate(project, skill, request.args.get("window", DEFAULT_WINDOW)))
