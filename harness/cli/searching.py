"""The commands that search history."""

import re
import shutil
import sys
import textwrap

import click

from harness import api
from harness.api import explaining, recalling, searching
from harness.base import clock
from harness.cli import common, spanning
from harness.cli.common import echo, example, json_option, session_option
from harness.history import excerpts, indexing
from harness.history.terms import Question
from harness.memory import entries
from harness.project import say

_INDENT = "    "
_WIDTH_AFTER_THE_FIRST = 400  # on a terminal, so that the best result stays on the screen
# Stand-ins for the marks while the text is wrapped. `printable` has removed any that the text held.
_OPEN = "\ue000"
_CLOSE = "\ue001"


@click.command(epilog=example("search 'why did the webhook fire twice?'", "search '\"connection reset\"' --since 2w"))
@click.argument("words", nargs=-1, required=True)
@click.option("--file", metavar="PATH", help="Only sessions that changed this file, folder or glob.")
@click.option("--since", metavar="WHEN", help="A span or a date, such as 7d or 2026-03-01.")
@click.option("--branch", metavar="NAME", help="Only sessions on this branch.")
@click.option("--host", type=common.HOST, help="Only this host's sessions.")
@click.option("--limit", type=click.IntRange(1), default=5, show_default=True, help="The most results.")
@spanning.all_option
@session_option
@json_option
def search(words: tuple[str, ...], limit: int, spans: bool, session_id: str | None, **filters: str | None) -> None:
    """Search what was said and done in past sessions.

    Whole questions work best. A phrase in double quotes must match exactly. An agent has one search for each
    prompt, unless the slot recall_caps says otherwise.
    """
    query = " ".join(words)
    wanted = {name: value for name, value in filters.items() if value}
    if spans and not session_id and spanning.is_allowed():
        _search_all(query, wanted, limit)
        return
    project = common.project()
    session = common.calling_session(project, session_id)
    if "file" in wanted:
        wanted["file"] = project.typed_path(wanted["file"])
    found = api.search_history(project, session, query, limit=limit, **wanted)
    common.warn(found["warnings"])
    if common.wants_json():
        notes = map(recalling.outline, found["notes"]) if session else found["notes"]
        common.echo_json([*notes, *found["hits"]])
    elif not found["notes"] and not found["hits"]:
        echo(_why_nothing(project, query, is_filtered=any(wanted.values())))
    else:
        _show(found, for_an_agent=session is not None)


def _search_all(query: str, wanted: dict[str, str], limit: int) -> None:
    by_root = list(spanning.of_each_project(lambda each: api.search_history(each, None, query, limit=limit, **wanted)))
    best = _best_of(by_root, limit)
    for root, found in by_root:
        if root in dict(best):
            common.warn(f"{spanning.shown(root)}: {warning}" for warning in found["warnings"])
    if common.wants_json():
        common.echo_json([{**result, "project": root} for root, result in best])
        return
    for root, result in best:
        echo(spanning.shown(root))
        if result["kind"] == "passage":
            _show_hit(result, is_odd_one=result["partial"])
        else:
            echo(entries.line(result))
        echo("")
    echo("`harness show SESSION` tells the story." if best else "Nothing matches.")


def _best_of(by_root: list[tuple[str, api.Findings]], limit: int) -> list[tuple[str, api.Entry | api.Hit]]:
    """Scores of two indexes do not compare. So whole matches lead, then each project's best, then the newest."""
    ranked: dict[str, tuple[tuple[bool, int], str, api.Entry | api.Hit]] = {}
    for root, found in by_root:
        results: list[api.Entry | api.Hit] = [*found["notes"], *found["hits"]]
        for place, result in enumerate(results):
            is_partial = bool(result.get("partial", found["partial"]) or found["warnings"])  # or a word was corrected
            origin = "all projects" if result.get("global") else root
            ranked[origin + result["id"]] = ((is_partial, place), origin, result)
    newest_first = sorted(ranked.values(), key=lambda each: each[2]["ts"], reverse=True)
    return [(root, result) for _, root, result in sorted(newest_first, key=lambda each: each[0])[:limit]]


def _why_nothing(project: api.Project, query: str, *, is_filtered: bool) -> str:
    if not indexing.has_history(project):
        return "Nothing matches. There is no history yet: `harness import` brings in earlier sessions."
    if Question(query).phrases:
        return "Nothing matches. A quoted phrase must match exactly; try it without the quotes."
    return "Nothing matches. Try without the filters." if is_filtered else "Nothing matches."


def _show(found: api.Findings, *, for_an_agent: bool) -> None:
    if found["partial"]:
        echo(say("history.partial") + "\n")
    if for_an_agent:
        echo(found["text"])
        return
    for note in found["notes"]:
        echo(entries.line(note))
    for number, hit in enumerate(found["hits"]):
        if number or found["notes"]:
            echo("")
        if number and sys.stdout.isatty():
            hit = searching.narrowed(hit, _WIDTH_AFTER_THE_FIRST)
        _show_hit(hit, is_odd_one=hit["partial"] and not found["partial"])
    if found["hits"]:
        echo("\n`harness show SESSION` tells a session's story, and `harness recall ID` prints a passage.")


def _show_hit(hit: api.Hit, *, is_odd_one: bool) -> None:
    echo(f"{clock.to_the_day(hit['ts']) or 'undated'}  {hit['title']}", colour="cyan")
    facts = f"[{hit['id']}] {hit['host']} session {hit['session'][-8:]}, turn {hit['turn']}"
    echo(f"{facts}, only some of the words" if is_odd_one else facts)
    text = _indented(excerpts.with_marks(hit["text"], hit["marks"], _OPEN + _CLOSE))
    if sys.stdout.isatty() and common.wants_colour():
        text = re.sub(f"{_OPEN}([^{_CLOSE}]*){_CLOSE}", lambda match: click.style(match[1], "yellow", bold=True), text)
    click.echo(text.replace(_OPEN, "«").replace(_CLOSE, "»"))


def _indented(text: str) -> str:
    """Return the text without its blank lines. On a terminal it is wrapped; in a pipe it is not."""
    lines = [line for line in text.splitlines() if line.strip()]
    if sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, 120) - len(_INDENT), 20)
        lines = [row for line in lines for row in textwrap.wrap(line, width)]
    return textwrap.indent("\n".join(lines), _INDENT)


@click.command(epilog=example("why src/pay.py:41", "why src/pay.py:41-60", "why 1a2b3c4"))
@click.argument("target")
@click.option("--limit", type=click.IntRange(1), default=5, show_default=True, help="The most sessions.")
@session_option
@json_option
def why(target: str, limit: int, session_id: str | None) -> None:
    """Tell which session wrote a line or a commit, and why.

    TARGET is FILE:LINE, FILE:FIRST-LAST, a whole file or a commit. Inside an agent's session this counts as a search.
    """
    project = common.project()
    session = common.calling_session(project, session_id)
    found = api.why(project, session, explaining.from_root(project, target), limit=limit)
    common.warn(found["warnings"])
    common.echo_json(found["origins"])
    if session or not found["origins"]:
        echo(found["text"])
        return
    for origin in found["origins"]:
        echo(f"{clock.to_the_day(origin['ts'])}  {origin['title']}", colour="cyan")
        where = f"{origin['host']} session {origin['session'][-8:]}, turn {origin['turn']}"
        echo(f"[{origin['id']}] {where}: {origin['evidence']}")
        echo(_indented("\n".join(explaining.story_of(origin))) + "\n")
    for decision in explaining.decisions_in(found["origins"]):
        echo(decision)
    echo("`harness show SESSION` tells a session's story, and `harness recall ID` prints the passage.")
