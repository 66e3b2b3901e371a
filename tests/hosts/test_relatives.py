"""Forks, rewinds and subagents."""

import pytest

from harness import hosts
from harness.base import jsonl
from harness.hosts import stream
from harness.test_bed import transcripts
from tests.hosts.logs import column, steps_of

USE = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make"}}
ECHOES = [
    {"type": "assistant", "message": {"id": "m1", "usage": {"input_tokens": 70}, "content": [USE]}},
    {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t1", "content": ""}]}},
]


def worked(host, folder):
    log = transcripts.begin(host, folder / "first.jsonl", "first", folder)
    return log.prompt("One").shell("make").reply("Done.").prompt("Two").reply("Done.")


def prompts(log):
    return [(step["text"], step["inherited"]) for step in steps_of(log, "prompt")]


def spent_by_agents(log):
    return [(step["agent"], step["spent"], step["used"]) for step in steps_of(log, "tokens") if step["agent"]]


def report_total(log):
    return log.tool("Agent", {}, "Found it", toolUseResult={"agentId": "a1", "totalTokens": 900})


def test_a_fork_inherits_what_came_before_it_and_nothing_later(tmp_path, host):
    parent = worked(host, tmp_path)
    fork = parent.fork("second")
    parent.prompt("Elsewhere")
    fork.time = "2099-01-01T00:00:00.000Z"
    fork.prompt("Three").shell("ls")
    assert prompts(fork) == [("One", True), ("Two", True), ("Three", False)]
    assert column(fork, "call", "inherited") == [True, False]
    assert {(step["session"], step["parent"]) for step in steps_of(fork, "session")} == {("second", "first")}
    assert not any(inherited for _, inherited in prompts(parent))


def test_a_fork_that_is_read_line_by_line_gives_the_same_steps(tmp_path, host):
    path = str(worked(host, tmp_path).fork("second").prompt("Three").path)
    cursor = {}
    pieced = [step for _ in range(40) for step in stream.read(host, path, cursor, seconds=0)]
    assert pieced == list(stream.whole(path))


def test_an_older_codex_fork_holds_a_copy_up_to_its_first_own_turn(tmp_path):
    log = transcripts.begin("codex", tmp_path / "t.jsonl", "s", tmp_path)
    log.path.write_text("")
    log.row({"type": "session_meta", "payload": {"id": "00000000-0002-7000", "forked_from_id": "00000000-0000-7000"}})
    for turn, text in (("00000000-0001-7000", "One"), ("00000000-0003-7000", "Two")):
        log.row({"type": "event_msg", "payload": {"type": "task_started", "turn_id": turn}}).queued(text)
    assert prompts(log) == [("One", True), ("Two", False)]


def test_a_fork_with_no_file_yet_is_told_its_parent(tmp_path):
    worked("claude", tmp_path).reply("Done.", 7000)
    transcripts.begin("claude", tmp_path / "other.jsonl", "other", tmp_path).prompt("Other").reply("Done.", 9000)
    payload = {"source": "fork", "transcript_path": str(tmp_path / "new.jsonl")}
    event = hosts.payloads("claude").read(payload | {"seconds_since_last_response": 0, "context_tokens": 7000})
    assert event.parent == "first"


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.not_on("copilot", reason="a rewind leaves no row")
def test_a_rewind_tells_how_many_prompts_it_drops(tmp_path, host, count):
    assert column(worked(host, tmp_path).rewind(count).prompt("Three"), "rewind", "prompts") == [count]


@pytest.mark.not_on("copilot", reason="a rewind leaves no row")
def test_a_compaction_right_after_a_rewind_shows_it(tmp_path, host):
    assert column(worked(host, tmp_path).rewind().compact(9000, 100), "rewind", "prompts") == [1]


def test_an_ordinary_session_has_no_rewind(tmp_path, host):
    assert steps_of(worked(host, tmp_path).compact(9000, 100).prompt("Three"), "rewind") == []


@pytest.mark.not_on("copilot", reason="a subagent has no file of its own")
def test_only_a_sessions_own_subagents_are_found(tmp_path, host):
    folder = tmp_path / "sessions/2026/01/01"
    parent = worked(host, folder)
    child = parent.subagent("helper").shell("ls")
    transcripts.begin(host, folder / "other.jsonl", "other", folder).subagent("stranger").shell("ls")
    assert hosts.transcript(host).subagents(str(parent.path)) == {"helper": str(child.path)}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda row: {"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": row}},
        lambda row: row | {"isSidechain": True, "agentId": "a1"},
    ],
)
def test_a_subagents_rows_in_its_parents_file_count_once(tmp_path, wrap):
    log = worked("claude", tmp_path)
    for row in ECHOES:
        log.row(wrap(row))
    report_total(log)
    assert column(log, "call", "agent") == [None, "a1", None]
    assert spent_by_agents(log) == [("a1", 70, None)]


def test_a_subagents_total_counts_only_if_its_file_is_gone(tmp_path):
    log = report_total(worked("claude", tmp_path))
    assert spent_by_agents(log) == [("a1", 900, None)]
    log.subagent("a1").reply("Found it")
    assert spent_by_agents(log) == []


def test_claude_codes_own_record_of_a_rewind_counts_once(tmp_path):
    log = worked("claude", tmp_path)
    first_reply = next(line for line in log.path.read_text().split("\n") if "Done." in line)
    log.row({"type": "last-prompt", "leafUuid": jsonl.parse(first_reply)["uuid"], "rewound": True})
    assert column(log, "rewind", "prompts") == [1]
    assert column(log.rewind().prompt("Three"), "rewind", "prompts") == [1]
