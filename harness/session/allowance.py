"""How much of memory an agent may fetch between two compactions."""

from harness.base import files
from harness.project import inbox
from harness.session.folder import Session

CAPS = {"body": 3, "search": 1}


def take(session: Session, kind: str, key: str) -> bool:
    """False when the cap is used up. A repeat, a hinted entry and whatever the user asked for are free."""
    taken = _taken(session, kind)
    if key in taken.values() or session.read("turn").get("recall_typed") or session.has(session.hint_flag(key)):
        return True
    for flag in _flags(session, kind):
        if flag in taken:
            continue
        try:
            if session.claim(flag, key.encode()) or files.read_text(session.flag_file(flag)) == key:
                return True
        except OSError:
            _leave_claim(session, flag, key)
            return True
    return False


def left(session: Session) -> dict[str, int]:
    return {kind: cap - len(_taken(session, kind)) for kind, cap in CAPS.items()}


def _flags(session: Session, kind: str) -> list[str]:
    return [f"{kind}-{session.epoch}-{number}" for number in range(CAPS[kind])]


def _taken(session: Session, kind: str) -> dict[str, str]:
    waiting = [parcel for _, parcel in inbox.pending(session.project, ".claim") if parcel.get("session") == session.id]
    taken = {parcel["flag"]: parcel["key"] for parcel in waiting if parcel.get("flag") in _flags(session, kind)}
    return taken | {
        flag: files.read_text(session.flag_file(flag)) for flag in _flags(session, kind) if session.has(flag)
    }


def _leave_claim(session: Session, flag: str, key: str) -> None:
    try:
        inbox.leave(session.project, "claim", {"session": session.id, "flag": flag, "key": key})
    except OSError:
        pass  # a read-only sandbox: reading must work, though it cannot be counted
