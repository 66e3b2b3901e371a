"""Budget advisories for the model and menus for the user. Each comes once per level and compaction."""

from __future__ import annotations

from harness import hosts
from harness.project.messages import say
from harness.session import budget as budgets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.project.shapes import Slots
    from harness.session.folder import Session

_LEVELS = ("notice", "firm", "last")


def advisory(session: Session, slots: Slots, budget: budgets.Budget) -> str:
    level = _claim_level(session, slots, budget, "told")
    if not level:
        return ""
    if level == "last":
        from harness.project import health
        from harness.session import snapshots
        from harness.session.catch_up import catch_up

        with health.Guarded(session.project, "budget snapshot"):
            snapshots.write_automatic(session, catch_up(session), slots, "auto-budget")
    return say(f"budget.advisory-{level}", figures=_figures(session, budget), harness=session.command)


def menu(session: Session, slots: Slots, budget: budgets.Budget) -> str:
    level = _claim_level(session, slots, budget, "menu")
    if level in ("", "notice"):
        return ""
    if level == "last" and not session.has(f"told-{session.epoch}-last"):
        from harness.session import snapshots

        snapshots.write_automatic(session, session.summary, slots, "auto-budget")
    facts = hosts.facts(session.host)
    options = say(f"budget.options-{level}", compact=facts.COMPACT_COMMAND, skill=facts.SKILL_PREFIX)
    session.update("turn", offered=options, offered_in=session.epoch)
    return say("budget.menu", figures=_figures(session, budget).replace("; ", "\n"), options=options)


def offered(session: Session, turn: Json) -> str:
    """For the prompt after a menu, so that "2" or "do the handoff" means something to the model."""
    if not turn.get("offered") or turn.get("offered_in") != session.epoch:
        return ""
    return say("budget.offered", options=turn["offered"], compact=hosts.facts(session.host).COMPACT_COMMAND)


def is_near(slots: Slots, budget: budgets.Budget) -> bool:
    return budget.used is None or budget.has_reached(slots["budget_thresholds"][0])


def _claim_level(session: Session, slots: Slots, budget: budgets.Budget, audience: str) -> str:
    levels = zip(_LEVELS, slots["budget_thresholds"], strict=True)
    reached = [level for level, threshold in levels if budget.has_reached(threshold)]
    flags = [f"{audience}-{session.epoch}-{level}" for level in reached]
    if not flags or not session.claim(flags[-1]):
        return ""
    for skipped in flags[:-1]:
        session.claim(skipped)
    return reached[-1]


def _figures(session: Session, budget: budgets.Budget) -> str:
    used, limit = budget.used or 0, budget.limit or 0
    left = max(limit - used, 0)
    starts = [start for start in session.summary.get("turn_starts", []) if start < used]
    # With no earlier turn to go by, all that is used counts as this turn's.
    rate = (used - starts[0]) / len(starts) if starts else used
    turns = int(left / rate) if rate else 0
    pace = f"about {turns} turn{'s' * (turns != 1)}" if turns else "less than one turn"
    point = f"{limit:,}" + " (inferred)" * budget.is_inferred
    return say("budget.figures", percent=budget.percent, used=f"{used:,}", point=point, left=f"{left:,}", pace=pace)
