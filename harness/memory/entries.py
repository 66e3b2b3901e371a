"""An entry of memory: making one, and reading one however it was written."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import Final, Literal, Unpack

from harness.base import HarnessError, Json, UsageError, clock, files, fingerprint, globs, jsonl, one_line, printable
from harness.base.redact import redact_all
from harness.memory import shapes
from harness.memory.shapes import Entry, Note, NoteChanges, NoteFields, NoteKind, Retirement, Row, Snapshot

SNAPSHOT: Final = "session-snapshot"
RETIREMENT: Final = "retirement"
NOTE_KINDS: tuple[NoteKind, ...] = ("decision", "failure", "observation")
SIZE_LIMIT = 64 * 1024
_BRANCH_LIMIT = 100
# Keys that are added on reading, or that only a personal copy has.
LOCAL_KEYS = ("retired", "superseded_by", "lapsed", "on_branch", "retired_on_branch", "stale", "made_on", "worktree")
_PREFIXES = {"observation": "OBS", "decision": "DEC", "failure": "FAIL", SNAPSHOT: "SS", RETIREMENT: "RET"}
_IN_THE_LINE = ("id", "kind", "feature", "personal", *LOCAL_KEYS)
_STALE = "stale: its files are gone"
STALE_MARK = f"({_STALE})"
_QUICK = 500  # the names that a hook looks at for one glob, before it takes the files to be there


def make(kind: str, fields: Mapping[str, object], *, ts: str = "", seed: str = "") -> Json:
    """Return a redacted row of any kind and keys, with an id and a time. The same `seed` gives the same id."""
    ts = ts or clock.now()
    suffix = fingerprint(seed)[-8:] if seed else os.urandom(4).hex()
    row = {"id": _id(kind, ts, suffix), "ts": ts, "kind": kind, **fields}
    _check_size(row)  # first, so that no time goes into redacting megabytes
    row |= redact_all(dict(fields))
    _check_size(row)
    return row


def note(kind: NoteKind, summary: str, **fields: Unpack[NoteFields]) -> Note:
    if not summary.strip():
        raise UsageError("There is nothing to remember: the text is empty.")
    given = {"summary": summary.strip(), "source": "manual", **fields}
    return make(kind, _blank("observation") | given)  # type: ignore[return-value]


def revision(earlier: Note, changes: NoteChanges) -> Note:
    """Return the note's next version, with the changes redacted."""
    if changes.get("summary") == "":
        raise UsageError("The text is empty. `harness forget ID` retires a note.")
    row = {key: value for key, value in earlier.items() if key not in LOCAL_KEYS}
    _check_size({**row, **changes})
    return {**row, **redact_all(dict(changes)), "revised": clock.now()}  # type: ignore[typeddict-item]


def snapshot(fields: shapes.SnapshotFields, *, ts: str = "", seed: str = "") -> Snapshot:
    return complete(make(SNAPSHOT, fields, ts=ts, seed=seed))  # type: ignore[return-value]


def retirement(reference: str, by: str | None) -> Retirement:
    return make(RETIREMENT, {"retires": reference, "by": by})  # type: ignore[return-value]


def complete(row: Json) -> Row:
    """Give a stored row, in place, the required keys of its kind. A missing id is derived from the content."""
    row["ts"] = clock.normal(row.get("ts"))
    kind = row.get("kind")
    kind = kind.strip().lower() if isinstance(kind, str) else "observation"
    row["kind"] = kind
    if not row.get("id"):  # retirements name the derived one, so it must never change
        row["id"] = _id(kind, row["ts"], fingerprint(f"{row['ts']} {headline(row)} {row.get('details')}")[-8:])
    elif not isinstance(row["id"], str):
        row["id"] = str(row["id"])
    if not row.keys() >= _REQUIRED.get(kind, _REQUIRED["observation"]):
        for key, value in _blank(kind).items():
            row.setdefault(key, value)
    return row  # type: ignore[return-value]


def completed(rows: Iterable[object]) -> list[Row]:
    return [complete(row) for row in rows if isinstance(row, dict) and row]


def parse(line: bytes) -> Row | None:
    return complete(row) if (row := jsonl.parse(line)) else None


def _blank(kind: str) -> Json:
    if kind == RETIREMENT:
        return {"retires": "", "by": None}
    if kind == SNAPSHOT:
        return {
            "feature": None,
            "focus": "",
            "decisions": [],
            "open_problems": [],
            "next_intent": "",
            "files_touched": [],
            "prev_session_id": None,
            "source": "",
        }
    return {"summary": "", "details": "", "feature": None, "files": [], "tags": [], "source": ""}


_REQUIRED = {kind: frozenset(_blank(kind)) for kind in _PREFIXES}


def looks_like_id(word: str) -> bool:
    prefix, _, rest = word.upper().partition("-")
    return prefix in _PREFIXES.values() and (rest[:1].isdigit() or rest.startswith("UNDATED"))


def identity(entry: Row) -> shapes.Identity:
    """Return what two copies of an entry share. Older folders have different entries under one id."""
    return entry["id"], entry["ts"], headline(entry)


def exact_reference(entry: Row) -> str:
    """Return `ID@TIME`, which tells apart the entries that share an id."""
    return f"{entry['id']}@{entry['ts']}"


def headline(entry: Mapping[str, object]) -> str:
    """Return the summary or the focus. Other tools use either in any kind."""
    return str(entry.get("summary") or entry.get("focus") or "")


def listed(entry: Mapping[str, object], key: Literal["files", "tags", "open_problems"], field: str = "") -> list[str]:
    """Return a list's texts. Its items are strings, or objects that hold the text under `field`."""
    stored = entry.get(key)
    items = stored if isinstance(stored, list) else [stored]
    texts = [item.get(field) if isinstance(item, dict) else item for item in items]
    return [str(text) for text in texts if text]


def session_of(entry: Entry) -> str:
    """Return the id of the session that wrote the entry, or "" if none did."""
    return str(entry.get("session") or "")


def is_automatic(entry: Entry) -> bool:
    return entry["kind"] == SNAPSHOT and str(entry["source"]).startswith(("auto", "import"))


def is_standing(entry: Mapping[str, object]) -> bool:
    return entry["kind"] == "decision" and entry.get("always") is True


def is_for_the_team(row: Mapping[str, object]) -> bool:
    """Return whether the note was written to the shared file. Among personal files, it is then only a copy."""
    return row.get("personal") is False


def quoted(text: str, limit: int) -> str:
    """Return stored text as one quoted line that cannot close its own quotes."""
    return '"' + one_line(text, limit).replace('"', "'").replace("\\", "/") + '"'


def shown_id(entry: Entry) -> str:
    """Return the id as a manifest line shows it."""
    return _token(entry["id"])


def line(entry: Entry, *, with_focus: bool = True) -> str:
    """Return the entry's manifest line."""
    feature = _token(entry.get("feature") or "none")  # a row straight from `make` may have none
    kind = _token(entry["kind"])
    date = _token(clock.to_the_day(entry["ts"]))
    text = f"[{shown_id(entry)}] feature={feature} kind={kind} date={date}"
    if with_focus:
        text += f" focus={quoted(headline(entry), 80)}"
    return " ".join([text, *marks(entry)])


def marks(entry: Entry) -> list[str]:
    """Return what a reader must know before relying on the entry, each in brackets."""
    states = [_state(entry), entry.get("global") and "global", entry.get("stale") and _STALE]
    return [f"({state})" for state in states if state]


def _state(entry: Entry) -> str:
    if entry.get("superseded_by"):
        return f"superseded by {_token(entry['superseded_by'])}"
    if entry.get("lapsed"):
        return "retired: no longer in the shared file"
    if entry.get("retired"):
        return "retired"
    if entry.get("on_branch"):
        return f"on branch {_token(entry['on_branch'], _BRANCH_LIMIT)}, not merged here"
    if entry.get("retired_on_branch"):
        return f"holds here; branch {_token(entry['retired_on_branch'], _BRANCH_LIMIT)} drops it"
    return ""


def _token(value: object, limit: int = 48) -> str:
    """Return a stored value as one short word that cannot pass for more of the line."""
    text = str(value)[:limit]
    if text.replace("-", "").isalnum():
        return text
    return "".join(c if c.isalnum() or c in "._/-" else "_" for c in text) or "unknown"


def _id(kind: str, ts: str, suffix: str) -> str:
    date = ts[:10].replace("-", "") or "undated"
    return f"{_PREFIXES.get(kind, 'OBS')}-{date}-{suffix}"


def _check_size(row: Json) -> None:
    size = len(files.encode(row))
    if size > SIZE_LIMIT:
        raise HarnessError(f"Not saved: the entry has {size:,} bytes and the limit is 64 KB. Name a file instead.")


# An entry in full, as text.


def body(entry: Entry) -> str:
    """Return the manifest line and each other key that has a value, indented so that none passes for our line."""
    lines = [line(entry)]
    for key, value in entry.items():
        if key in _IN_THE_LINE or value in (None, "", []):
            continue
        if isinstance(value, list):
            lines.append(f"  {key}:")
            lines.extend(f"    - {_as_text(item)}" for item in value)
        else:
            lines.append(f"  {key}: {_as_text(value)}")
    return "\n".join(printable(line).replace("\n", "\n      ") for line in lines)


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_as_text(item)}" for key, item in value.items() if item not in (None, ""))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


# Telling that all the files which a note names are gone.


def files_are_gone(root: str, patterns: list[str], patience: int | None = _QUICK) -> bool:
    """Return whether there are patterns, and none of them matches anything."""
    plain = [each for pattern in patterns for each in globs.alternatives(pattern)]
    return bool(plain) and not any(_may_exist(root, pattern, patience) for pattern in plain)


def fixed_start(pattern: str) -> str:
    """Return the folders before a glob's first wildcard."""
    parts = pattern.removeprefix("./").rstrip("/").split("/")
    return "/".join(takewhile(lambda part: not globs.is_glob(part), parts))


def _may_exist(root: str, pattern: str, patience: int | None) -> bool:
    if os.path.lexists(os.path.join(root, pattern)):
        return True
    if not globs.is_glob(pattern):
        return False
    paths = _paths_below(root, fixed_start(pattern))
    return any(count == patience or globs.matches(pattern, path) for count, path in enumerate(paths))


def _paths_below(root: str, start: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(os.path.join(root, start)):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        for name in names + subfolders:
            yield os.path.join(folder, name).removeprefix(root + "/")
