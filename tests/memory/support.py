import json

from harness.memory import entries
from harness.memory.manifest import Manifest
from harness.memory.reader import Memory

SHARED = ".harness/memory/decisions.jsonl"
NOTES = ".harness/memory/sessions/recall/observations.jsonl"
ARCHIVE = ".harness/memory/sessions/archive/2020-01.jsonl"
LONG_AGO = "2020-01-01T00:00:00Z"


def put_rows(place, path, *rows):
    return place.put(path, "".join(json.dumps(row) + "\n" for row in rows))


def read(project):
    return Memory(project, days=30)


def headlines(found):
    return [entries.headline(entry) for entry in found]


def manifest(project):
    return headlines(Manifest(read(project)).entries)
