"""How much an agent may fetch and search: with `recall` between two compactions, and otherwise for each prompt."""

from contextlib import suppress
from typing import Literal

from harness.base import counted
from harness.project import Project, inbox, say, slots
from harness.session import Session

Period = Literal["compaction", "prompt"]

CAPS = {"body": 3, "search": 1}  # unless the slot `recall_caps` says otherwise
_NOUNS = {"body": ("fetch", "fetches"), "search": ("deep search", "deep searches")}


def caps(project: Project) -> dict[str, int]:
    chosen = slots.current(project)["recall_caps"]
    return {"body": chosen.get("body", CAPS["body"]), "search": chosen.get("search", CAPS["search"])}


def in_words(project: Project, kind: str) -> str:
    """Return a cap as "3 fetches" or "1 deep search"."""
    return counted(caps(project)[kind], *_NOUNS[kind])


def refusal(session: Session, kind: str, per: Period) -> str:
    """Return why there is no more, and the way out."""
    return say(f"history.used-up-per-{per}", allowance=in_words(session.project, kind))


def take(session: Session, kind: str, key: str, per: Period) -> bool:
    """Use up one, or return False. A repeat, a hinted entry and whatever the user asked for are free."""
    taken = _taken(session, kind, per)
    if key in taken.values() or session.turn["recall_typed"] or session.has(session.hint_flag(key)):
        return True
    for flag in _flags(session, kind, per):
        if flag in taken:
            continue
        try:
            if session.claim(flag, key) or session.flag_text(flag) == key:
                return True
        except OSError:
            with suppress(OSError):  # a read-only sandbox: reading must work, though it cannot be counted
                inbox.leave(session.project, "claim", {"session": session.id, "flag": flag, "key": key})
            return True
    return False


def left(session: Session) -> dict[str, int]:
    """Return what `recall` has left."""
    return {kind: cap - len(_taken(session, kind, "compaction")) for kind, cap in caps(session.project).items()}


def _flags(session: Session, kind: str, per: Period) -> list[str]:
    period = f"{session.epoch}-{session.turn['ts']}" if per == "prompt" else session.epoch
    return [f"{kind}-{period}-{number}" for number in range(caps(session.project)[kind])]


def _taken(session: Session, kind: str, per: Period) -> dict[str, str]:
    """Return what each used flag was used for, also those that wait in the inbox."""
    flags = _flags(session, kind, per)
    taken = {}
    for _, pending in inbox.pending(session.project, ".claim"):
        if pending.get("session") == session.id and pending.get("flag") in flags:
            taken[pending["flag"]] = pending["key"]
    for flag in filter(session.has, flags):
        taken[flag] = session.flag_text(flag)
    return taken
