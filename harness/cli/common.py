"""What the commands share: finding the project, common options, and printing."""

import json
import os
import sys
from collections.abc import Iterable, Sequence

import click

from harness.base.errors import HarnessError
from harness.base.text import one_line, printable
from harness.memory.store import Memory
from harness.project import paths as projects
from harness.project import slots

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
session_option = click.option("--session", "session_id", metavar="ID", help="A session's id, or its start or end.")
EXISTING_FILE = click.Path(exists=True, dir_okay=False)


def example(*lines: str) -> str:
    """An epilog that click does not rewrap."""
    return "\b\nExample: " + "\n         ".join(f"harness {line}" for line in lines)


def find_project() -> projects.Project | None:
    return projects.find(os.getcwd())


def project(*, even_remains: bool = False) -> projects.Project:
    found = find_project() or (projects.find_remains(os.getcwd()) if even_remains else None)
    if not found:
        raise HarnessError("There is no .harness/ in this folder or above it. Run `harness init` in your project.")
    found.check_format()
    return found


def memory() -> Memory:
    found = project()
    return Memory(found, slots.current(found)["archive_after_days"])


def is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def echo(text: str, *, err: bool = False, colour: str | None = None) -> None:
    """Stored text may hold control codes."""
    text = printable(text)
    click.echo(click.style(text, fg=colour) if colour and not os.environ.get("NO_COLOR") else text, err=err)


def echo_json(value: object) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    if not text.replace("\n", "").isprintable():  # JSON leaves some control codes unescaped
        text = "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)
    click.echo(text)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """Its last column takes the room that is left. In a pipe, nothing is wrapped."""
    cells = [["" if cell is None else one_line(str(cell)) for cell in row] for row in rows]
    if not cells:
        echo(empty)
    elif sys.stdout.isatty() and len(cells) <= 200:
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        columns = [Column(name, no_wrap=name != headings[-1], overflow="fold") for name in headings]
        grid = Table(*columns, box=None, pad_edge=False, header_style="" if os.environ.get("NO_COLOR") else "bold")
        for row in cells:
            grid.add_row(*map(Text, row))
        Console().print(grid)
    else:
        widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
        echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (headings, *cells)))


def progress(items: list[str], description: str) -> Iterable[str]:
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
