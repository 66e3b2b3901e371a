import json
import random
import subprocess
import sys
import time
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from harness.base import jsonl

WRITER = """
import os, sys
from harness.base import clock
from harness.memory import entries, writer
from harness.project import Project
for number in range(12):
    entry = entries.make("observation", {"summary": "x" * 20_000}, ts=clock.ago(number % 2 * 40 * clock.DAY))
    writer.save_personal(Project(os.getcwd()), [entry], patience=60)
    os.write(1, entry["id"].encode() + b"\\n")
"""
ARCHIVER = """
import os
from harness.memory import reader, writer
from harness.project import Project
while True:
    writer.archive_due(reader.Memory(Project(os.getcwd()), 30), patience=60)
    os.write(1, b".")
"""


def start(place, source):
    command = [sys.executable, "-c", source]
    return subprocess.Popen(command, cwd=place.project, env=place.variables, stdout=subprocess.PIPE)


def write_and_archive_under_kills(place):
    """Return the ids that writers reported as saved, while half of them and eight archivers were killed."""
    chance = random.Random(7)
    writers = [start(place, WRITER) for _ in range(16)]
    archivers = [start(place, ARCHIVER) for _ in range(2)]
    saved = []
    try:
        for writer in writers[:8]:
            archiver = archivers[-2]
            archiver.stdout.read(1)  # it is at work
            time.sleep(chance.uniform(0, 0.05))
            archiver.kill()
            archivers.append(start(place, ARCHIVER))
            saved.append(writer.stdout.readline().decode().strip())
            writer.kill()
        for writer in writers:
            saved += writer.stdout.read().decode().split()
    finally:
        for process in writers + archivers:
            process.kill()
            process.wait()
            process.stdout.close()
    return saved


def test_parallel_writers_archivers_and_kills_lose_and_double_nothing(shop):
    saved = write_and_archive_under_kills(shop)
    shop.harness("archive")
    rows = [row for path in shop.project.glob(".harness/memory/sessions/*/*.jsonl") for row in jsonl.read(str(path))]
    copies = Counter(row["id"] for row in rows)
    assert len(saved) >= 8 * 12
    assert set(saved) <= set(copies)
    assert max(copies.values()) == 1
    assert {len(row["summary"]) for row in rows} == {20_000}


rows = st.lists(st.dictionaries(st.text(max_size=5), st.text() | st.integers()), max_size=5)


@given(rows, rows, st.integers(1, 12))
def test_a_torn_line_costs_no_other_line(tmp_path_factory, first, second, torn):
    path = tmp_path_factory.mktemp("store") / "a.jsonl"
    jsonl.append(str(path), first)
    with path.open("a") as file:
        file.write(json.dumps({"half": "written"})[:torn])
    jsonl.append(str(path), second)
    assert jsonl.read(str(path)) == first + second


@given(st.lists(st.sampled_from([0, 1, 50, 65_535, 65_536, 140_000]), max_size=6), st.booleans())
def test_reading_backwards_gives_the_same_lines(tmp_path_factory, sizes, ends_whole):
    written = [bytes([65 + number]) * size for number, size in enumerate(sizes)]
    path = tmp_path_factory.mktemp("lines") / "a"
    ending = b"\n" if ends_whole else b""
    path.write_bytes(b"\n".join(written) + ending)
    with path.open("rb") as file:
        assert [line for line, _ in jsonl.lines_backwards(file, 0)] == [line for line in reversed(written) if line]
