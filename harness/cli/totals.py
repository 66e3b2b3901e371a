"""`harness sessions --by`: totals as a table, or by day as a stand-up."""

import shutil
import sys
import textwrap
from collections.abc import Iterable
from datetime import date

from harness import api
from harness.base import counted, one_line
from harness.cli import spanning
from harness.session import totals
from harness.session.telling import money, short_count
from harness.session.totals import Figures, Grouping, Share

_UNNAMED = "(not named)"
_HEADINGS = ("Sessions", "Tokens", "Output", "Cost")
_LABELS = {"week": "Week of", "branch": "Branch", "model": "Model", "host": "Host"}


def of_all(by_root: Iterable[tuple[str, list[api.Total]]], by: Grouping) -> list[api.Total]:
    """A branch belongs to its project, and a session that two clones hold counts once."""
    shares: dict[tuple[str, str], tuple[str, Share]] = {}
    for root, found in by_root:
        for total in found:
            key = f"{spanning.shown(root)}: {total['key'] or _UNNAMED}" if by == "branch" else total["key"]
            for share in total["sessions"]:
                shares[total["key"], share["id"]] = key, share
    return totals.grouped(shares.values(), by)


def in_lines(found: list[api.Total], by: Grouping, limit: int | None) -> str:
    """The last line adds up all, also those beyond the limit."""
    whole = totals.summed(found)
    count = len({share["id"] for total in found for share in total["sessions"]})
    if by == "day":  # today ends up at the prompt
        several = len({share["project"] for total in found for share in total["sessions"]}) > 1
        lines = [line for total in reversed(found[:limit]) for line in (*_day(total, names_projects=several), "")]
        lines.append(f"In all · {_in_words(count, whole)}")
    else:
        rows = [(total["key"] or _UNNAMED, *_cells(len(total["sessions"]), total)) for total in found[:limit]]
        lines = _table([(_LABELS[by], *_HEADINGS), *rows, ("In all", *_cells(count, whole))])
    return "\n".join([*lines, "", *(textwrap.fill(note, _width()) for note in _notes(whole))])


def _table(rows: list[tuple[str, ...]]) -> list[str]:
    """Figures stand to the right, and a long name gives way to them."""
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    room = max(min(name_width, _width() - sum(widths) - 2 * len(widths)), len("In all"))
    return ["  ".join([one_line(name, room).ljust(room), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def _day(total: api.Total, *, names_projects: bool) -> list[str]:
    name = f"{date.fromisoformat(total['key']):%a %Y-%m-%d}" if total["key"] else _UNNAMED
    lines = [f"{name} · {_in_words(len(total['sessions']), total)}"]
    for share in total["sessions"]:
        project = f"{share['project'].rpartition('/')[2]}: " if names_projects else ""
        lines.append(_fitted(f"  {share['id'][-8:]:<8}  ", project + (share["title"] or "(no prompt)")))
        for commit in share["commits"] or []:
            lines.append(_fitted("    commit  ", f"{commit['ref'][:7]} {commit['title'] or '(message not seen)'}"))
        for request in share["pull_requests"] or []:
            number = request["ref"].rpartition("/")[2]  # which leaves the title more room than the address does
            address = f"#{number}" if number.isdecimal() else request["ref"]
            lines.append(_fitted("    PR      ", f"{address} {request['title']}"))
    return lines


def _fitted(lead: str, text: str) -> str:
    return lead + one_line(text, _width() - len(lead))


def _width() -> int:
    return max(shutil.get_terminal_size().columns, 40) if sys.stdout.isatty() else sys.maxsize


def _in_words(sessions: int, figures: Figures) -> str:
    _, tokens, _, cost = _cells(sessions, figures)
    return f"{counted(sessions, 'session')} · {tokens} tokens · {cost}"


def _cells(sessions: int, figures: Figures) -> tuple[str, str, str, str]:
    mark = "≥" if figures["at_least"] else ""
    tokens = mark + short_count(figures["tokens"])
    return str(sessions), tokens, mark + short_count(figures["tokens_output"]), money(figures["cost"], "≥")


def _notes(whole: Figures) -> list[str]:
    notes = ["Cost is an estimate at list prices."]
    if whole["cost"]["at_least"]:
        notes.append("≥ means at least: some tokens were not recorded, or have no price.")
    if whole["cost"]["unpriced"]:
        notes.append(f"There is no price for {', '.join(whole['cost']['unpriced'])}, so the cost leaves that out.")
    return notes
