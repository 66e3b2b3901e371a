"""What the commands share: finding the project and the session, common options, and printing.

A command states its result both as JSON and as text, and `--json` decides which of the two is printed.
"""

import json
import os
import sys
from collections.abc import Iterable, Sequence

import click

from harness import api, hosts
from harness.base import HarnessError, one_line, printable
from harness.project import Project, everywhere, find_remains, is_wired_globally, typed_paths
from harness.session import lookup

_MOST_WRAPPED_ROWS = 200  # laying out more takes too long

json_option = click.option("--json", is_flag=True, expose_value=False, help="Print JSON.")
session_option = click.option("--session", "session_id", metavar="ID", help="A session's id, or its start or end.")
HOST = click.Choice(hosts.NAMES, case_sensitive=False)
EXISTING_FILE = click.Path(exists=True, dir_okay=False)


class Examples(str):
    """An epilog that click does not rewrap. It keeps its commands, so that the main help can show the first."""

    commands: list[str]


def example(*lines: str) -> str:
    """Return a command's epilog. Each line is what follows `harness`."""
    commands = [f"harness {line}" for line in lines]
    epilog = Examples("\b\nExample: " + "\n         ".join(commands))
    epilog.commands = commands
    return epilog


def find_project() -> api.Project | None:
    return everywhere.find(os.getcwd())


def project(*, even_remains: bool = False) -> api.Project:
    """Open the working folder's project. With `even_remains`, one whose `.harness/` was deleted will do."""
    folder = os.getcwd()
    if even_remains and not find_project() and (remains := find_remains(folder)):
        remains.check_format()
        return remains
    opened = api.open_project(folder)
    if command := click.get_current_context(silent=True):
        command.call_on_close(opened.back_up)
    return opened


def nearest_store(*, even_remains: bool = False) -> api.Project:
    """Open the working folder's project, or, where `init --global` serves none, this person's own store."""
    if is_wired_globally() and not find_project():
        return everywhere.UserStore()
    return project(even_remains=even_remains)


def project_or_users(is_global: bool) -> api.Project:
    """With --global, open the store that holds in all of this person's projects."""
    if not is_global:
        return project()
    here = find_project()
    if hosts.calling_sessions() and (not here or here.paused):
        raise HarnessError("Refused: no hook runs here to ask the user first. They can run this in a terminal.")
    return everywhere.UserStore()


def typed_pattern(within: api.Project, typed: str) -> str:
    """Return a typed path or glob from the root. For all projects, it is read as in the one at hand, if any."""
    if within.is_users_store:
        within = find_project() or Project(os.getcwd())
    return typed_paths.pattern(within, typed)


def calling_session(within: api.Project, reference: str | None = None) -> api.Session | None:
    """Return the session that was named, or else the one whose agent runs this command, if any."""
    return api.find_session(within, reference) if reference else lookup.calling(within)


def chosen_session(within: api.Project, reference: str | None) -> api.Session:
    """Return the named or the calling session, or else the latest."""
    return calling_session(within, reference) or api.find_session(within)


def is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def wants_json() -> bool:
    return click.get_current_context().get_parameter_source("json") == click.core.ParameterSource.COMMANDLINE


def echo(text: str, *, err: bool = False, colour: str | None = None) -> None:
    """Print text without the control codes that stored text may hold."""
    if err or not wants_json():
        text = printable(text)
        click.echo(click.style(text, fg=colour) if colour and wants_colour() else text, err=err)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        echo(f"harness: {warning}", err=True)


def echo_json(value: object) -> None:
    if not wants_json():
        return
    text = json.dumps(value, indent=2, ensure_ascii=False)
    if not text.replace("\n", "").isprintable():  # JSON leaves some control codes unescaped
        text = "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)
    click.echo(text)


def report(value: object, text: str) -> None:
    echo_json(value)
    echo(text)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """Print the rows, or `empty` if there are none. On a terminal the last column wraps; in a pipe nothing does."""
    if wants_json():
        return
    cells = [["" if value is None else one_line(str(value)) for value in row] for row in rows]
    if not cells:
        echo(empty)
    elif sys.stdout.isatty() and len(cells) <= _MOST_WRAPPED_ROWS:
        _print_wrapped(headings, cells)
    else:
        widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
        echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in [headings, *cells]))


def _print_wrapped(headings: Sequence[str], rows: list[list[str]]) -> None:
    # Here, since most commands run in an agent's pipe, where rich would only cost time.
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(name, no_wrap=name != headings[-1], overflow="fold") for name in headings]
    grid = Table(*columns, box=None, pad_edge=False, header_style="bold" if wants_colour() else "")
    for row in rows:
        grid.add_row(*map(Text, row))
    Console().print(grid)


def wants_colour() -> bool:
    return not os.environ.get("NO_COLOR")


def progress(items: list[str], description: str) -> Iterable[str]:
    """Yield the items, with a progress bar if there are any and standard error is a terminal."""
    from rich.console import Console
    from rich.progress import track

    is_shown = bool(items) and sys.stderr.isatty()
    return track(items, description, console=Console(stderr=True), transient=True, disable=not is_shown)
