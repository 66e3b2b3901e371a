"""What Stop tells the user about learning. Each thing is said once."""

from harness import hosts
from harness.base import files
from harness.base.text import fingerprint, one_line
from harness.learn import candidates
from harness.learn.ledger import Ledger
from harness.learn.signals import Signals
from harness.learn.watch import NEWS
from harness.project.messages import say
from harness.session.folder import Session

_STRONG_SHARE, _MANY_PENDING = 0.75, 3


def is_review_due(ledger: Ledger, pending: list[str]) -> bool:
    measured = [ledger.entries[key].get("fitness", {}) for key in pending]
    return len(pending) >= _MANY_PENDING or any(
        each.get("ready") and each["layer2"] >= _STRONG_SHARE for each in measured
    )


def fresh(session: Session) -> str:
    project = session.project
    files.remove(project.personal(NEWS))
    signals, ledger = Signals(project), Ledger(project)

    def is_unsaid(thing: str) -> bool:
        return files.create(ledger.path(f"told/{fingerprint(thing)}"))

    reached = [each for each in candidates.ranked(signals.read()) if each.is_promotable and not ledger.id_of(each.id)]
    unsaid = [signals.context_of(each.signals) for each in reached if is_unsaid(each.id)]
    lines = []
    if words := [context["subject"] for context in unsaid if context]:
        skill = hosts.facts(session.host).SKILL_PREFIX
        lines.append(say("learn.threshold", context=one_line(", ".join(words), 160), skill=skill))
    if is_review_due(ledger, pending := ledger.pending(session.id)) and is_unsaid(pending[-1]):
        lines.append(say("learn.review-due"))
    return "\n".join(lines)
