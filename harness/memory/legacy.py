"""Reading the files that CCC-MAGI keeps beside ours. They stay as they are: its other scripts may still use them."""

from __future__ import annotations

from harness.base import files, jsonl
from harness.memory import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.project.paths import Project


def notes(project: Project) -> list[Json]:
    rows = jsonl.read(places.flat_file(project)) + _logged_decisions(project)
    logged = {(row.get("ts"), row.get("summary")) for row in rows if row.get("source") == "decision-log"}
    for point in map(
        files.read_json, places.checkpoint_files(project) + places.checkpoint_files(project, "/_archived")
    ):
        for item in point.get("decisions") or ():
            if isinstance(item, dict) and (item.get("at"), item.get("decision")) not in logged:
                details = f"Stage {item.get('stage')}, by {item.get('by')}."
                rows.append(
                    _decision(item.get("at"), point.get("feature"), item.get("decision"), details, "checkpoint")
                )
    return rows


def checkpoint(project: Project, branch: str, feature: str | None) -> Json:
    """Where this branch's feature stands. Its name there need not be the one that the branch gives."""
    points = [files.read_json(path) for path in places.checkpoint_files(project)]
    matching = [point for point in points if branch and point.get("branch") == branch]
    matching = matching or [point for point in points if feature and point.get("feature") == feature]
    return max(matching, key=lambda point: str(point.get("last_activity_at")), default={})


def checkpoint_in_words(point: Json) -> str:
    progress = point.get("stage_in_progress")
    progress = progress if isinstance(progress, dict) else {}
    parts = [f"stage {point.get('current_stage')}"]
    for label, key in (("last", "last_action"), ("next", "resume_hint"), ("files left", "files_remaining_list")):
        if value := progress.get(key):
            parts.append(f"{label}: {', '.join(map(str, value)) if isinstance(value, list) else value}")
    return "; ".join(parts)


def _logged_decisions(project: Project) -> list[Json]:
    rows = []
    for line in files.read_text(places.decision_log(project)).split("\n"):
        cells = [cell.strip().replace("\0", "|") for cell in line.strip().replace("\\|", "\0").strip("|").split("|")]
        if len(cells) >= 5 and cells[0][:4].isdigit():
            details = f"Stage {cells[2]}, by {cells[3]}. Evidence: {' '.join(cells[5:]) or '—'}"
            rows.append(_decision(cells[0], cells[1], cells[4], details, "decision-log"))
    return rows


def _decision(ts: object, feature: object, summary: object, details: str, source: str) -> Json:
    return {"ts": ts, "kind": "decision", "summary": summary, "details": details, "feature": feature, "source": source}
