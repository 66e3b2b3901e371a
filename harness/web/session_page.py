"""One session: its story, failures, calls, context and grade; and one of its turns in full."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from harness import api
from harness.api import Project, Session, measures
from harness.session import story as stories
from harness.session.story_shapes import Totals
from harness.web import chart, finding, paging

_AT_FIRST: Totals = {**stories.SCREENFUL, "failures": 10}


def session(project: Project, session_id: str) -> ResponseReturnValue:
    try:
        whole = api.story(project, None, session_id)
    except api.HarnessError:
        return finding.open_session_id(project, session_id)
    shown = Session(project, whole["id"])
    use = api.context_use(project, shown)
    form = paging.typed("text", "tool", "outcome")
    problem = ""
    try:
        calls = api.calls(project, shown, **form)
    except api.UsageError as error:
        problem = str(error)
        calls = {**api.calls(project, shown), "calls": []}
    page = paging.Page(paging.asked_number(), len(calls["calls"]))
    text = render_template(
        "session.html",
        story=whole if request.args.get("all") else stories.abridged(whole, _AT_FIRST),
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
        told = api.turn(project, session_id, number, query=request.args.get("q", ""))
    except api.HarnessError as error:
        abort(404, str(error))
    return render_template("turn.html", turn=told)
