"""Reading the files that CCC-MAGI keeps beside ours. They stay as they are: its other scripts may still use them."""

from collections.abc import Iterator

from harness.base import Json, files, jsonl
from harness.memory import places
from harness.project import Project

_PROGRESS_KEYS = {"last": "last_action", "next": "resume_hint", "files left": "files_remaining_list"}


def notes(project: Project) -> list[Json]:
    """Return the raw rows of its notes, its decision log, and the checkpoints' decisions that the log lacks."""
    rows = [*jsonl.read(project.personal(places.FLAT_FILE)), *_logged_decisions(project)]
    logged = {(str(row.get("ts")), str(row.get("summary"))) for row in rows if row.get("source") == "decision-log"}
    for path in places.checkpoint_files(project) + places.checkpoint_files(project, "/_archived"):
        decisions = _checkpoint_decisions(files.read_json(path))
        rows.extend(row for row in decisions if (str(row["ts"]), str(row["summary"])) not in logged)
    return rows


def checkpoint(project: Project, branch: str, feature: str | None) -> Json:
    """Return the latest checkpoint of the branch, or else of the feature. It is empty if there is none."""
    points = [files.read_json(path) for path in places.checkpoint_files(project)]
    of_branch = [point for point in points if branch and point.get("branch") == branch]
    of_feature = [point for point in points if feature and point.get("feature") == feature]
    return max(of_branch or of_feature, key=last_activity, default={})


def last_activity(point: Json) -> str:
    return str(point.get("last_activity_at"))


def checkpoint_in_words(point: Json) -> str:
    progress = jsonl.object_at(point, "stage_in_progress")
    parts = [f"stage {point.get('current_stage')}"]
    for label, key in _PROGRESS_KEYS.items():
        value = progress.get(key)
        if isinstance(value, list):
            value = ", ".join(map(str, value))
        if value:
            parts.append(f"{label}: {value}")
    return "; ".join(parts)


def _logged_decisions(project: Project) -> Iterator[Json]:
    for line in files.read_text(project.personal(places.DECISION_LOG)).split("\n"):
        masked = line.strip().replace("\\|", "\0")  # in a Markdown row an escaped bar is text
        cells = [cell.strip().replace("\0", "|") for cell in masked.strip("|").split("|")]
        if len(cells) >= 5 and cells[0][:4].isdigit():
            ts, feature, stage, author, summary, *evidence = cells
            details = f"Stage {stage}, by {author}. Evidence: {' '.join(evidence) or '—'}"
            yield _decision(ts, feature, summary, details, "decision-log")


def _checkpoint_decisions(point: Json) -> Iterator[Json]:
    items = point.get("decisions")
    for item in items if isinstance(items, list) else []:
        if isinstance(item, dict):
            details = f"Stage {item.get('stage')}, by {item.get('by')}."
            yield _decision(item.get("at"), point.get("feature"), item.get("decision"), details, "checkpoint")


def _decision(ts: object, feature: object, summary: object, details: str, source: str) -> Json:
    return {"ts": ts, "kind": "decision", "summary": summary, "details": details, "feature": feature, "source": source}
