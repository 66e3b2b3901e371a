"""Folding a made-up transcript in process, to read the scratchpad that it gives."""

from harness.project import Project
from harness.session import Session, scratchpad
from harness.session.catch_up import catch_up
from harness.test_bed import transcripts


def begin(host, folder, **options):
    return transcripts.begin(host, folder / "transcript.jsonl", "s", folder / "shop", **options)


def folded(log):
    session = Session(Project(str(log.cwd)), log.session)
    session.point_to(log.host, str(log.path))
    catch_up(session, seconds=60)
    return session


def pad_of(log):
    session = folded(log)
    return scratchpad.sections(session, session.summary)


def title_of(log):
    session = folded(log)
    return scratchpad.title(session, session.summary)
