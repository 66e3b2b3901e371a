"""What the sessions spent and delivered, by day, week, branch, model or host. Money is an estimate at list prices."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import Literal, TypedDict

from harness.base import ESTIMATED, clock
from harness.project import Project
from harness.session import Session, listing, prices, story
from harness.session.lookup import Filter
from harness.session.story import Cost, Delivery
from harness.store import record as records
from harness.store import sessions
from harness.store.sessions import Listing, Overview, Spending

Grouping = Literal["day", "week", "branch", "model", "host"]
BY_TIME = ("day", "week")


class Figures(TypedDict):
    tokens: int
    tokens_input: int  # this and the next two leave out what a transcript does not split
    tokens_cache: int
    tokens_output: int
    at_least: bool  # more tokens were spent than the transcripts tell
    cost: Cost


class Share(Figures):
    """The part of a session that falls under one key."""

    id: str
    title: str
    project: str  # its root
    commits: list[Delivery] | None  # this and the next are given by day alone
    pull_requests: list[Delivery] | None


class Total(Figures):
    key: str  # a local date, which is the Monday's for a week, or a name. Empty if that is not known
    sessions: list[Share]  # oldest first


def of(project: Project, rows: Iterable[Listing], by: Grouping, wanted: Filter, end: str) -> list[Total]:
    oldest_first = sorted(rows, key=lambda row: row["overview"]["started"] or "")
    return grouped([keyed for row in oldest_first for keyed in _shares(project, row, by, wanted, end)], by)


def grouped(shares: Iterable[tuple[str, Share]], by: Grouping) -> list[Total]:
    """Return a total for each key: the latest days and weeks first, and of the others the dearest."""
    by_key: dict[str, list[Share]] = {}
    for key, share in shares:
        by_key.setdefault(key, []).append(share)
    totals: list[Total] = [{"key": key, **summed(found), "sessions": found} for key, found in by_key.items()]
    if by in BY_TIME:
        return sorted(totals, key=lambda total: total["key"], reverse=True)
    return sorted(totals, key=lambda total: (total["cost"]["usd"] or 0, total["tokens"]), reverse=True)


def summed(parts: Sequence[Figures]) -> Figures:
    known = [usd for part in parts if (usd := part["cost"]["usd"]) is not None]
    return {
        "tokens": sum(part["tokens"] for part in parts),
        "tokens_input": sum(part["tokens_input"] for part in parts),
        "tokens_cache": sum(part["tokens_cache"] for part in parts),
        "tokens_output": sum(part["tokens_output"] for part in parts),
        "at_least": any(part["at_least"] for part in parts),
        "cost": {
            "usd": round(sum(known), prices.DIGITS) if known else None,
            "at_least": any(part["cost"]["at_least"] for part in parts),
            "unpriced": sorted({model for part in parts for model in part["cost"]["unpriced"]}),
        },
    }


def spending(project: Project, shown: Overview) -> list[Spending]:
    """Return what a session spent, in order. What is known only as a sum, as from release 0.2.0, comes at its end."""
    rows = sessions.spending(records.of(project), shown["id"])
    rest = Spending(shown["updated"], shown["branch"] or "", shown["model"] or "", partial=1)
    if shown["confidence"] == ESTIMATED:  # a guess from the length of the text is no count
        return rows or [rest._replace(partial=bool(shown["tokens"]))]
    rest = rest._replace(
        spent=shown["tokens"] - sum(row.spent for row in rows),
        input=max((shown["tokens_input"] or 0) - sum(row.input for row in rows), 0),
        cache=max((shown["tokens_cache"] or 0) - sum(row.cache for row in rows), 0),
        output=max((shown["tokens_output"] or 0) - sum(row.output for row in rows), 0),
    )
    return [*rows, rest] if rest.spent > 0 else rows


def _shares(project: Project, row: Listing, by: Grouping, wanted: Filter, end: str) -> Iterator[tuple[str, Share]]:
    shown = row["overview"]
    passes = spending(project, shown)
    told = story.of(row, listing.parts(Session(project, shown["id"]))) if by == "day" else None
    if told:  # a day of work counts even if none of its tokens are known
        times = [each["ts"] for each in told["prompts"] + told["commits"] + told["pull_requests"]]
        passes += [Spending(ts, _branch_at(ts, passes)) for ts in times if ts]
    by_key: dict[str, list[Spending]] = {}
    for one_pass in passes:
        if wanted.since <= one_pass.ts < end and wanted.branch.casefold() in ("", one_pass.branch.casefold()):
            by_key.setdefault(_key(one_pass, by, shown), []).append(one_pass)
    for key, found in by_key.items():
        moments = {one_pass.ts for one_pass in found}
        share: Share = {
            "id": shown["id"],
            "title": shown["title"],
            "project": project.main,
            **_figures(found),
            "commits": [each for each in told["commits"] if each["ts"] in moments] if told else None,
            "pull_requests": [each for each in told["pull_requests"] if each["ts"] in moments] if told else None,
        }
        yield key, share


def _branch_at(ts: str, passes: list[Spending]) -> str:
    """Return the branch of the pass that came next."""
    return next((each for each in passes if each.ts >= ts), passes[-1]).branch


def _key(one_pass: Spending, by: Grouping, shown: Overview) -> str:
    if by not in BY_TIME:
        return {"branch": one_pass.branch, "model": one_pass.model, "host": shown["host"]}[by]
    day = clock.to_the_day(one_pass.ts) or clock.to_the_day(shown["updated"])
    if by == "day" or not day:
        return day
    moment = date.fromisoformat(day)
    return str(moment - timedelta(days=moment.weekday()))


def _figures(passes: list[Spending]) -> Figures:
    return {
        "tokens": sum(each.spent for each in passes),
        "tokens_input": sum(each.input for each in passes),
        "tokens_cache": sum(each.cache for each in passes),
        "tokens_output": sum(each.output for each in passes),
        "at_least": sum(each.partial for each in passes) > 0,
        "cost": prices.cost_of(passes),
    }
