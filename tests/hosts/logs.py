"""Writing a made-up transcript and reading its steps back."""

from harness.hosts import stream
from harness.test_bed import transcripts


def begin(host, folder, **options):
    return transcripts.begin(host, folder / "t.jsonl", "s", folder, **options)


def steps_of(log, kind):
    return [step for step in stream.read(log.host, str(log.path), {}) if step["kind"] == kind]


def column(log, kind, key):
    return [step[key] for step in steps_of(log, kind)]
