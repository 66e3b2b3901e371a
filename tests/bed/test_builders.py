"""Each host's builder writes what that host's own parsers read."""

import pytest

from harness import hosts
from harness.hosts import stream
from harness.test_bed import transcripts
from harness.test_bed.stage import DRIVERS


@pytest.fixture
def log(host, tmp_path):
    return transcripts.begin(host, tmp_path / "t.jsonl", "s", tmp_path)


def steps(log, kind):
    return [step for step in stream.read(log.host, str(log.path), {}, seconds=60) if step["kind"] == kind]


def test_every_host_has_a_builder_and_a_driver():
    assert set(transcripts.BUILDERS) == set(hosts.NAMES)
    assert set(DRIVERS) == set(hosts.NAMES)


def test_a_transcript_is_recognised_as_its_hosts(log):
    log.prompt("Hi")
    assert stream.host_of(str(log.path)) == log.host


@pytest.mark.parametrize("outcome", ["ok", "failed", "refused"])
def test_a_command_keeps_its_outcome(log, outcome):
    log.shell("make", "", outcome)
    assert steps(log, "call")[-1]["outcome"] == outcome


def test_a_grown_transcript_has_at_least_the_size(log):
    log.grow_to(7_000_000)
    assert log.path.stat().st_size >= 7_000_000


def test_a_shell_payload_is_read_as_that_command(log):
    event = hosts.payloads(log.host).read(log.shell_payload("make test"))
    assert event.command == "make test"


def test_an_edit_payload_is_read_as_that_file(log):
    event = hosts.payloads(log.host).read(log.edit_payload("src/a.py"))
    assert event.edits == [str(log.cwd / "src/a.py")]
