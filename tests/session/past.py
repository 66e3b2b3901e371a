"""Made-up sessions from before today."""

from harness.base import clock
from harness.test_bed import transcripts


def past(place, host, session_id, *, days_old=1, branch="main"):
    """Return the builder of a transcript of that age."""
    return transcripts.begin(
        host,
        place.folder / f"{session_id}.jsonl",
        session_id,
        place.project,
        branch=branch,
        time=clock.ago(days_old * clock.DAY),
    )


def imported(place, *logs):
    return place.json("import", *(str(log.path) for log in logs))


def listed(place, *options):
    return [row["id"] for row in place.json("sessions", *options)]


def files_with(place, text):
    """Return the files of the project and of HOME that hold the text."""
    paths = [path for folder in (place.project, place.home) for path in folder.rglob("*") if path.is_file()]
    return [str(path) for path in paths if text.lower().encode() in path.read_bytes().lower()]
