"""Writing history: what it keeps of each step."""

from collections.abc import Callable

from harness.base.files import SCRATCH_FOLDERS
from harness.base.shapes import TOOK_EFFECT, CallStep, Step
from harness.project import slots
from harness.project.paths import Project
from harness.store import record as records
from harness.store import sessions, steps
from harness.store.steps import PartKind, Span, StoredPart


def append(project: Project, session_id: str, parts: list[StoredPart], replacing: Span | None = None) -> None:
    """Add to a session's history, unless it was forgotten or history is off, in place of those in the span."""
    if not parts or not slots.wants(slots.current(project), "history"):
        return
    record = records.of(project)
    with record.writing():
        if sessions.is_forgotten(record, session_id):
            return
        if replacing:
            steps.drop_parts(record, session_id, replacing)
        steps.add_parts(record, session_id, parts)


def parts_of(step: Step, relative: Callable[[str], str]) -> list[StoredPart]:
    """Return what history keeps of a step. `relative` gives a path within the project."""
    if step["inherited"]:
        return []
    ts = step["ts"]
    match step["kind"]:
        case "prompt":
            return [{"kind": "prompt", "ts": ts, "text": step["text"], "origin": step["origin"]}]
        case "reply":
            return [{"kind": "reply", "ts": ts, "text": step["text"], "final": step["final"]}]
        case "label" if step["label"] != "pr-link":
            kind: PartKind = "title" if step["label"] == "name" else step["label"]
            return [{"kind": kind, "ts": ts, "text": step["text"]}]
        case "plan":
            return [{"kind": "task", "ts": ts, "text": text} for text, _ in step["items"].values() if text]
        case "call":
            return _parts_of_call(step, relative)
        case "nudge":
            return [{"kind": "nudge", "ts": ts, "text": ""}]
        case "rewind":
            return [{"kind": "rewind", "ts": ts, "text": "", "prompts": step["prompts"]}]
    return []


def _parts_of_call(call: CallStep, relative: Callable[[str], str]) -> list[StoredPart]:
    ts = call["ts"]
    parts: list[StoredPart] = []
    if call["outcome"] in TOOK_EFFECT:
        for path in call["edits"]:
            parts.append({"kind": "edit", "ts": ts, "text": relative(path)})
        if call["defines"]:
            parts.append({"kind": "names", "ts": ts, "text": " ".join(call["defines"])})
    if not _commits_in_a_scratch_folder(call, relative):
        parts += _messages_of(call)
    if call["shell"] and call["outcome"] in ("failed", "not_found"):
        parts.append({"kind": "failure", "ts": ts, "text": call["summary"], "errors": call["errors"]})
    for part in parts:
        part["call"] = call["id"]
        if call["agent"]:
            part["agent"] = call["agent"]
    return parts


def _commits_in_a_scratch_folder(call: CallStep, relative: Callable[[str], str]) -> bool:
    """Tell whether it was only a trial, in a repository that is not the project's."""
    folders = [deed["folder"] for deed in call["deeds"] if deed["words"][:2] == ["git", "commit"]]
    return bool(folders) and all(relative(f"{folder}/.git").startswith(SCRATCH_FOLDERS) for folder in folders)


def _messages_of(call: CallStep) -> list[StoredPart]:
    """Return the commits and pull requests that were made, also by a line that failed afterwards."""
    parts: list[StoredPart] = []
    made: dict[PartKind, str] = {"commit": call["commit"], "pr": call["pull_request"]}
    for kind, ref in made.items():
        texts = [message["text"] for message in call["messages"] if message["kind"] == kind]
        if ref or (texts and call["outcome"] in TOOK_EFFECT):
            for text in texts[:-1]:
                parts.append({"kind": kind, "ts": call["ts"], "text": text})
            parts.append({"kind": kind, "ts": call["ts"], "text": texts[-1] if texts else "", "ref": ref})
    return parts
