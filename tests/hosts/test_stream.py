"""What holds for the stream of any host."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base import HarnessError, jsonl, steps
from harness.hosts import stream
from tests.hosts.logs import begin, column, steps_of

CALLS = [
    lambda log: log.shell("pytest", "no", "failed"),
    lambda log: log.shell("cat .claude/skills/a/SKILL.md .claude/skills/a/b.md"),
    lambda log: log.shell("npm install", "", "refused"),
    lambda log: log.edit("src/a.py"),
]
MOVES = [
    *CALLS,
    lambda log: log.prompt("Fix the\u2028VAT 验证"),
    lambda log: log.prompt("yes"),
    lambda log: log.reply("Done.", 5000),
    lambda log: log.compact(9000, 100),
    lambda log: log.row({"type": "assistant", "payload": 3, "message": {"content": 7}}),
]
SECRET = "ghp_" + "a1" * 18


@given(st.lists(st.sampled_from(MOVES), min_size=1, max_size=15), st.lists(st.floats(0, 1), max_size=6))
def test_any_split_of_a_transcript_gives_the_same_steps(tmp_path_factory, host, moves, cuts):
    log = begin(host, tmp_path_factory.mktemp("split"))
    for move in moves:
        move(log)
    content = log.path.read_bytes()
    path = str(log.path)
    whole = list(stream.read(host, path, {}))
    cursor = {}
    pieced = []
    for cut in [*sorted(cuts), 1]:
        log.path.write_bytes(content[: int(cut * len(content))])
        assert not cursor or stream.continues(path, cursor)
        pieced += stream.read(host, path, cursor)
        cursor = json.loads(json.dumps(cursor))
    assert pieced == whole
    assert len(steps_of(log, "call")) == sum(move in CALLS for move in moves)


def test_every_step_has_exactly_the_keys_of_its_kind(tmp_path, host):
    log = begin(host, tmp_path)
    for move in MOVES:
        move(log)
    found = list(stream.whole(str(log.path)))
    blanks = [steps.loaded({"kind": step["kind"]}) for step in found]
    assert [step.keys() for step in found] == [blank.keys() for blank in blanks]
    assert len({step["kind"] for step in found}) == 8


def test_a_prompt_is_whole_and_redacted(tmp_path, host):
    log = begin(host, tmp_path).prompt("line\n" * 500 + SECRET)
    assert column(log, "prompt", "text") == ["line\n" * 500 + "[REDACTED]"]


def test_a_reply_keeps_its_markdown(tmp_path, host):
    text = "# Done\n\n```\ncode\n```\n**Next:** ship"
    assert column(begin(host, tmp_path).reply(text), "reply", "text") == [text]


def test_the_cut_of_a_huge_prompt_leaves_no_half_of_a_secret(tmp_path, host):
    log = begin(host, tmp_path).prompt("x" * 99_989 + f" {SECRET} and more")
    (prompt,) = steps_of(log, "prompt")
    assert prompt["text"] == "x" * 99_989 + " [REDACTED]"
    assert prompt["chars"] == 100_039


def test_only_a_command_is_a_shell_call(tmp_path, host):
    log = begin(host, tmp_path).shell("make").edit("a.py")
    assert column(log, "call", "shell") == [True, False]


@pytest.mark.parametrize(("host", "written_as"), [("claude", "denied"), ("codex", "refused")])
def test_a_headless_refusal_is_not_a_persons(tmp_path, host, written_as):
    log = begin(host, tmp_path, headless=True).edit("a.py", written_as)
    assert column(log, "call", "outcome") == ["denied"]


def test_another_file_is_named_as_no_transcript(tmp_path):
    (tmp_path / "a").write_text('{"a": 1}\n')
    with pytest.raises(HarnessError, match="not a Claude Code, Codex or Copilot CLI transcript"):
        stream.whole(str(tmp_path / "a"))


def test_an_overlong_line_is_counted_and_passed_over(tmp_path, host):
    log = begin(host, tmp_path).bookkeeping(jsonl.LONGEST_LINE).prompt("After it")
    cursor = {}
    found = list(stream.read(host, str(log.path), cursor))
    assert found[-1]["text"] == "After it"
    assert cursor["oversized"] == 1


def test_a_cursor_does_not_continue_in_a_replaced_file(tmp_path, host):
    path = str(begin(host, tmp_path).prompt("First").path)
    cursor = {}
    list(stream.read(host, path, cursor))
    begin(host, tmp_path).prompt("Other").prompt("Longer")
    assert not stream.continues(path, cursor)


def test_reading_stops_after_a_line_when_time_is_up(tmp_path, host):
    log = begin(host, tmp_path).prompt("One").prompt("Two")
    cursor = {}
    list(stream.read(host, str(log.path), cursor, seconds=-1))
    assert cursor["offset"] == log.path.read_bytes().index(b"\n") + 1


def test_a_row_that_would_never_end_costs_only_itself(tmp_path, host, monkeypatch):
    log = begin(host, tmp_path).prompt("Before").prompt("endless " * 3000).prompt("After")
    parse = stream.jsonl.parse

    def stalling(line):
        while b"endless" in line:
            pass
        return parse(line)

    monkeypatch.setattr(stream.jsonl, "parse", stalling)
    monkeypatch.setattr(stream, "_SECONDS_FOR_A_LINE", 0.05)
    cursor = {}
    prompts = [step["text"] for step in stream.read(host, str(log.path), cursor) if step["kind"] == "prompt"]
    assert prompts == ["Before", "After"]
    assert cursor["unreadable"] > 0
