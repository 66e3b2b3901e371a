"""An entry of memory: making one, and reading one however it was written."""

from __future__ import annotations

import os

from harness.base import clock, files
from harness.base.errors import HarnessError, UsageError
from harness.base.text import fingerprint, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json

SNAPSHOT, RETIREMENT = "session-snapshot", "retirement"
NOTE_KINDS = ("decision", "failure", "observation")
SIZE_LIMIT = 64 * 1024
_PREFIXES = {"decision": "DEC", "failure": "FAIL", SNAPSHOT: "SS", RETIREMENT: "RET"}


def make(kind: str, fields: Json, *, ts: str = "", seed: str = "") -> Json:
    """With a `seed`, the same call gives the same id."""
    from harness.base.redact import redact_all

    ts = ts or clock.now()
    suffix = fingerprint(seed)[-8:] if seed else os.urandom(4).hex()
    entry = {"id": _id(kind, ts, suffix), "ts": ts, "kind": kind, **fields}
    _check_size(entry)  # first, so that no time goes into redacting megabytes
    entry |= redact_all(fields)
    _check_size(entry)
    return entry


def note(kind: str, summary: str, **fields: object) -> Json:
    if not summary.strip():
        raise UsageError("There is nothing to remember: the text is empty.")
    blank: Json = {"details": "", "feature": None, "files": [], "tags": [], "source": "manual"}
    return make(kind, {"summary": summary.strip(), **blank, **fields})


def complete(row: Json) -> Json:
    """Give a stored row the keys that readers rely on. An id that is missing is derived from the content."""
    row["ts"] = clock.normal(row.get("ts"))
    kind = row.get("kind")
    row["kind"] = kind.strip().lower() if isinstance(kind, str) else "observation"
    if not isinstance(row.get("id"), str) or not row["id"]:
        content = f"{row['ts']} {headline(row)} {row.get('details')}"
        row["id"] = str(row.get("id") or _id(row["kind"], row["ts"], fingerprint(content)[-8:]))
    return row


def looks_like_id(word: str) -> bool:
    prefix, _, rest = word.upper().partition("-")
    return prefix in ("OBS", *_PREFIXES.values()) and (rest[:1].isdigit() or rest.startswith("UNDATED"))


def identity(entry: Json) -> tuple[str, str, str]:
    """Older folders have different entries under one id, so the id alone does not make a repeat."""
    return entry["id"], entry["ts"], headline(entry)


def headline(entry: Json) -> str:
    return str(entry.get("summary") or entry.get("focus") or "")


def listed(entry: Json, key: str, field: str = "") -> list[str]:
    """A list's texts. Its items are strings, or objects that hold the text under `field`."""
    items = entry.get(key) or []
    items = items if isinstance(items, list) else [items]
    return [text for item in items if (text := str((item.get(field) if isinstance(item, dict) else item) or ""))]


def is_automatic(entry: Json) -> bool:
    return entry["kind"] == SNAPSHOT and str(entry.get("source")).startswith(("auto", "import"))


def quoted(text: str, limit: int) -> str:
    """Stored text as one quoted line that cannot close its own quotes."""
    return '"' + one_line(text, limit).replace('"', "'").replace("\\", "/") + '"'


def line(entry: Json) -> str:
    """The manifest line."""
    feature, kind, date = _token(entry.get("feature") or "none"), _token(entry["kind"]), _token(entry["ts"][:10])
    text = f"[{_token(entry['id'])}] feature={feature} kind={kind} date={date} focus={quoted(headline(entry), 80)}"
    if entry.get("superseded_by"):
        return f"{text} (superseded by {_token(entry['superseded_by'])})"
    return f"{text} (retired)" if entry.get("retired") else text


def _token(value: object) -> str:
    text = str(value)[:48]
    if text.replace("-", "").isalnum():
        return text
    return "".join(c if c.isalnum() or c in "._/-" else "_" for c in text) or "unknown"


def _id(kind: str, ts: str, suffix: str) -> str:
    return f"{_PREFIXES.get(kind, 'OBS')}-{ts[:10].replace('-', '') or 'undated'}-{suffix}"


def _check_size(entry: Json) -> None:
    if (size := len(files.encode(entry))) > SIZE_LIMIT:
        raise HarnessError(f"Not saved: the entry has {size:,} bytes and the limit is 64 KB. Name a file instead.")
