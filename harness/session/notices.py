"""What a session is told once: budget advisories and menus, and hints."""

from typing import Literal

from harness import hosts
from harness.base import counted, fingerprint
from harness.memory import hints
from harness.project import Slots, health, say
from harness.session import Session
from harness.session.budget import Budget

Level = Literal["notice", "firm", "last"]
_LEVELS: tuple[Level, ...] = ("notice", "firm", "last")
_FIRST_POINT = "point-"  # with an epoch, this flag holds the compaction point that was first spoken of
_MUCH_HIGHER = 1.1


# Budget advisories for the model and menus for the user. Each comes once per level and compaction.


def advisory(session: Session, slots: Slots, budget: Budget) -> str:
    level = _claim_level(session, slots, budget, "told")
    if not level:
        return ""
    if level == "last":
        _save_snapshot(session, slots)
    return say(f"budget.advisory-{level}", figures=_figures(session, budget), harness=session.command)


def menu(session: Session, slots: Slots, budget: Budget) -> str:
    level = _claim_level(session, slots, budget, "menu")
    if level in (None, "notice"):
        return ""
    if level == "last" and not session.has(_flag(session, budget, "told", "last")):
        _save_snapshot(session, slots)
    facts = hosts.facts(session.host)
    options = say(f"budget.options-{level}", compact=facts.COMPACT_COMMAND, skill=facts.SKILL_PREFIX)
    session.note_menu(options)
    return say("budget.menu", figures=_figures(session, budget).replace("; ", "\n"), options=options)


def offered(session: Session, options: str, epoch: int) -> str:
    """Return the last turn's menu for the model, so that "2" or "do the handoff" means something to it."""
    if not options or epoch != session.epoch:
        return ""
    return say("budget.offered", options=options, compact=hosts.facts(session.host).COMPACT_COMMAND)


def _save_snapshot(session: Session, slots: Slots) -> None:
    """A failure, such as a held lock, must not cost the advisory or the menu."""
    from harness.session import snapshots
    from harness.session.catch_up import catch_up

    with health.guarded(session.project, "budget snapshot"):
        snapshots.write_automatic(session, catch_up(session), slots, "auto-budget")


def _claim_level(session: Session, slots: Slots, budget: Budget, audience: str) -> Level | None:
    """Return the highest level reached, unless this audience has had it. The lower ones are then passed over."""
    levels = zip(_LEVELS, slots["budget_thresholds"], strict=True)
    reached = [level for level, threshold in levels if budget.has_reached(threshold)]
    if not reached:
        return None
    session.claim(f"{_FIRST_POINT}{session.epoch}", str(budget.limit))
    flags = [_flag(session, budget, audience, level) for level in reached]
    if not session.claim(flags[-1]):
        return None
    for skipped in flags[:-1]:
        session.claim(skipped)
    return reached[-1]


def _flag(session: Session, budget: Budget, audience: str, level: Level) -> str:
    """Return a level's flag. A much higher point has its own: what was said below a wrong one must not silence it."""
    flag = f"{audience}-{session.epoch}-{level}"
    first_point = session.flag_text(f"{_FIRST_POINT}{session.epoch}")
    if first_point.isdecimal() and (budget.limit or 0) > int(first_point) * _MUCH_HIGHER:
        return f"{flag}-{budget.limit}"
    return flag


def _figures(session: Session, budget: Budget) -> str:
    used = budget.used or 0
    limit = budget.limit or 0
    left = max(limit - used, 0)
    point = f"{limit:,} (inferred)" if budget.is_inferred else f"{limit:,}"
    starts = [start for start in session.summary["turn_starts"] if start < used]
    # With no earlier turn to go by, all that is used counts as this turn's.
    rate = (used - starts[0]) / len(starts) if starts else used
    turns = int(left / rate) if rate else 0
    pace = f"about {counted(turns, 'turn')}" if turns else "less than one turn"
    return say("budget.figures", percent=budget.percent, used=f"{used:,}", point=point, left=f"{left:,}", pace=pace)


# Showing a session each note that bears on its work, once.


def hints_for_prompt(session: Session, slots: Slots, prompt: str) -> str:
    shown = session.row.shown
    found = hints.for_prompt(session.project, slots["archive_after_days"], prompt)
    lines = _claim_hints(session, [(entry_id, line) for entry_id, line in found if entry_id not in shown])
    return say("hints.prompt", lines=lines) if lines else ""


def hints_for_files(session: Session, slots: Slots, paths: list[str], agent: str) -> str:
    """A line of the manifest comes again here, because the manifest does not say which files it is about."""
    days = slots["archive_after_days"]
    if not hints.for_files(session.project, days, paths):  # most files have none, and cost no write
        return ""
    fresh = [path for path in paths if session.claim(f"edit-{session.epoch}-{fingerprint(agent + path)}")]
    lines = _claim_hints(session, hints.for_files(session.project, days, fresh), agent)
    return say("hints.file", lines=lines) if lines else ""


def _claim_hints(session: Session, found: list[tuple[str, str]], agent: str = "") -> str:
    lines: list[str] = []
    for entry_id, line in found:
        if len(lines) < hints.MOST_HINTS and session.claim(session.hint_flag(entry_id, agent)):
            lines.append(line)
    return "\n".join(lines)
