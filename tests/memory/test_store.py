import json
import random
import subprocess
import sys
import time
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from harness.base import jsonl, lines
from tests.support import Agent, plant, tree

WRITER = """
import os, sys
from harness.base import clock
from harness.memory import entries, writer
from harness.project.paths import Project
for number in range(12):
    entry = entries.make("observation", {"summary": "x" * 20_000}, ts=clock.ago(number % 2 * 40 * clock.DAY))
    writer.save_personal(Project(os.getcwd()), [entry], patience=60)
    os.write(1, entry["id"].encode() + b"\\n")
"""
ARCHIVER = """
import os
from harness.memory import archive, store
from harness.project.paths import Project
while True:
    archive.move_due(store.Memory(Project(os.getcwd()), 30), patience=60)
    os.write(1, b".")
"""


def test_parallel_writers_archivers_and_kills_lose_and_double_nothing(shop):
    def start(source):
        return subprocess.Popen(
            [sys.executable, "-c", source], cwd=shop.project, env=shop.variables, stdout=subprocess.PIPE
        )

    chance, writers, archivers = random.Random(7), [start(WRITER) for _ in range(16)], [start(ARCHIVER) for _ in "ab"]
    saved = []
    try:
        for round_number in range(8):
            archiver = archivers[round_number % 2]
            archiver.stdout.read(1)  # it is at work
            time.sleep(chance.uniform(0, 0.05))
            archiver.kill()
            archivers[round_number % 2] = start(ARCHIVER)
            archiver.communicate()
            saved.append(writers[round_number].stdout.readline().decode().strip())
            writers[round_number].kill()
        for writer in writers:
            saved += writer.stdout.read().decode().split()
    finally:
        for process in writers + archivers:
            process.kill()
            process.wait()
    shop.harness("archive")
    rows = [row for path in shop.project.glob(".harness/memory/sessions/*/*.jsonl") for row in jsonl.read(str(path))]
    stored = Counter(row["id"] for row in rows)
    assert len(saved) >= 8 * 12 and set(saved) <= set(stored) and max(stored.values()) == 1
    assert all(len(row["summary"]) == 20_000 for row in rows)


def test_archiving_moves_just_what_is_due_and_is_safe_to_repeat(shop):
    due, decision = plant(shop, "failure", "Old", 31, novel="kept"), plant(shop, "decision", "Standing", 400)
    plant(shop, "observation", "Fresh", 29)
    recall = shop.project / ".harness/memory/sessions/recall/observations.jsonl"
    original = recall.read_text() + "{torn\n"
    recall.write_text(original)
    told = Agent(shop).start()
    assert due not in told and decision in told
    after = tree(shop.project / ".harness/memory")
    assert "Old" not in recall.read_text() and "{torn" in recall.read_text()
    assert shop.json("recall", due)["novel"] == "kept"
    recall.write_text(original)  # as a kill before the rename leaves it
    assert shop.json("archive") == {"archived": 1} and shop.json("archive") == {"archived": 0}
    assert tree(shop.project / ".harness/memory") == after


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
    path.write_bytes(b"\n".join(written) + b"\n" * ends_whole)
    with path.open("rb") as file:
        assert [line for line, _ in lines.backwards(file, 0)] == [line for line in reversed(written) if line]
