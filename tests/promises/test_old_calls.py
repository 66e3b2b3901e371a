"""Small programs written against the released build. They use its import paths alone, and pass on it too."""

import importlib
import json
import subprocess
import sys

import pytest

from harness import clock, hosts, jsonl, redact, shell, shell_steps, slots
from harness import project as projects
from harness.errors import HarnessError, UsageError
from harness.guard import rules
from harness.hooks.run import Hook
from harness.hosts import event, stream
from harness.insight import grades, pass_rates
from harness.learn.ledger import Ledger
from harness.memory import bodies, entries, search, writer
from harness.memory.store import Memory
from harness.session import audit, budget, catch_up, handoff, notes, overview, scratchpad, summary
from harness.session.folder import Session
from harness.test_bed.transcripts import Transcript
from tests.promises.stored import GONE, KEPT, transcript


@pytest.fixture
def project(released):
    return projects.find(str(released.project / "src"))


@pytest.fixture
def memory(project):
    return Memory(project, slots.current(project)["archive_after_days"])


@pytest.mark.parametrize(
    ("function", "arguments", "result"),
    [
        ("clock.window_seconds", {"window": "1h30m"}, 5400),
        ("clock.to_seconds", {"moment": "1970-01-02T00:00:00Z"}, 86400),
        ("files.encode", {"value": {"a": "验"}}, '{"a":"验"}\n'.encode()),
        ("globs.matches", {"pattern": "src/**", "path": "src/a/b.py"}, True),
        ("jsonl.parse", {"line": b"[1]"}, None),
        ("text.one_line", {"text": "a\n b"}, "a b"),
        ("text.counted", {"number": 2, "noun": "note"}, "2 notes"),
        ("shell.resolve", {"folder": "/a/b", "path": "../c"}, "/a/c"),
        ("hosts.event.text_at", {"row": {"a": 1}, "key": "a"}, ""),
        ("session.tasks.role_of", {"prompt": "Add refunds to the cart page"}, "task"),
    ],
)
def test_a_function_called_by_keyword_gives_its_result(function, arguments, result):
    module, _, name = function.rpartition(".")
    assert getattr(importlib.import_module(f"harness.{module}"), name)(**arguments) == result


@pytest.mark.parametrize(
    "statement",
    [
        "import harness.clock; harness.clock.now()",
        "from harness.clock import *; now()",
        "from harness.project import Project, find",
        "from harness.shell import commands",
        "from harness.hosts.event import EVENTS; EVENTS['stop']",
    ],
)
def test_an_old_import_works_as_a_programs_first(statement):
    subprocess.run([sys.executable, "-c", statement], check=True)


def test_an_error_is_caught_by_its_old_class():
    with pytest.raises(UsageError) as caught:
        clock.window_seconds("soon")
    assert isinstance(caught.value, HarnessError)


def test_brief_redacts():
    assert redact.MASK in redact.brief(text="mysql --password=hunter2hunter2", limit=80)


def test_a_command_line_is_split_into_commands():
    found = shell.commands(line="ls src && git status", folder="/shop")
    assert [command.words for command in found] == [["ls", "src"], ["git", "status"]]


def test_a_shell_step_is_made_and_finished():
    step = shell_steps.shell_step("cat a.py", "/shop")
    shell_steps.finish(step, succeeded=True, output="")
    assert step["reads"] == ["/shop/a.py"]
    assert step["outcome"] == "ok"


def test_an_event_is_read_from_a_payload():
    found = event.Event("claude", {"session_id": "s1", "cwd": "/shop", "prompt": "Hello"})
    assert (found.session, found.cwd, found.prompt) == ("s1", "/shop", "Hello")


def test_a_handler_of_ones_own_answers_through_a_hook(project):
    payload = {"session_id": "s1", "cwd": project.root, "tool_name": "Bash", "tool_input": {"command": "ls"}}
    hook = Hook("pre-tool-use", hosts.payloads("claude").read(payload), project)
    hook.tell_model(f"Saw {hook.event.command}")
    assert "Saw ls" in json.dumps(hosts.payloads("claude").write(hook.name, hook.reply))


def test_a_made_up_transcript_is_read_and_folded(tmp_path, host):
    log = Transcript(host, tmp_path / "log.jsonl", "s1", tmp_path)
    log.prompt("Fix the VAT of the cart").edit("cart.py").reply("Done.", 5000)
    folded = summary.fold(stream.whole(str(log.path)))
    assert folded["objective"] == "Fix the VAT of the cart"
    assert folded["edited"] == [str(tmp_path / "cart.py")]
    assert folded["used"] == 5000


def test_a_hand_made_step_without_its_optional_keys_is_folded():
    folded = summary.blank()
    summary.advance(folded, {"kind": "prompt", "ts": clock.now(), "text": "Fix the VAT of the cart"})
    assert folded["objective"] == "Fix the VAT of the cart"


def test_a_note_is_remembered_and_found(project, memory):
    entry = entries.note("observation", "Coupons stack", details="Up to three")
    writer.remember(memory, entry, personal=False, supersedes=None)
    [found] = search.search(Memory(project, 30), "coupons", deep=False, limit=5)
    assert "Up to three" in bodies.body(found)


def test_rules_are_loaded_and_matched(project):
    found = rules.matching(rules.load(project), "Bash", shell.commands("git push --force", project.root), [], [])
    assert [rule["because"] for rule in found] == ["history is shared"]


def test_a_sessions_files_are_updated_by_name(project):
    Session(project, "s1").update("mine", colour="red")
    assert Session(project, "s1").read("mine") == {"colour": "red"}


def test_a_sessions_scratchpad_is_written_and_rendered(project):
    session = Session(project, KEPT["claude"])
    notes.write(session, {"next": ["Add the lock"]})
    assert "Add the lock" in scratchpad.render(scratchpad.sections(session, catch_up.for_reading(session)))


def test_a_handoff_is_written(project, memory):
    told = {"focus": "Totals", "next": "Add the lock", "decisions": [], "problems": [], "files": []}
    snapshot = handoff.write(memory, Session(project, KEPT["codex"]), slots.current(project), told)
    assert snapshot["next_intent"] == "Add the lock"


def test_a_sessions_calls_are_listed(project):
    assert audit.calls(Session(project, GONE["codex"]))[-1]["summary"] == "pytest -q"


def test_a_sessions_overview_has_its_spend(project):
    assert overview.of(Session(project, GONE["claude"]), slots.current(project))["tokens"] == 42_000


def test_a_transcripts_budget_is_read(released, project):
    path = str(transcript(released, KEPT["claude"]))
    assert budget.of_transcript(project, slots.current(project), path).as_json()["used"] == 42_000


def test_a_session_is_graded_and_the_grade_saved(project):
    grade = grades.of_session(Session(project, KEPT["claude"]))
    grades.save(project, grade)
    assert list(jsonl.read(grades.history_file(project)))[-1] == grade


def test_a_skill_outcome_is_logged_and_counted(project):
    pass_rates.log(project, "s1", "deploy", "build", "pass", "", None)
    assert pass_rates.of_skill(project, "deploy", "1h")["pass"] == 1


def test_the_ledger_names_its_pending_patterns(project):
    assert list(Ledger(project).pending()) == ["P-002"]


def test_the_class_of_made_up_transcripts_can_still_be_extended(host, tmp_path):
    from harness.hosts import stream
    from harness.test_bed.transcripts import Transcript

    class Greeting(Transcript):
        def greet(self):
            return self.prompt("Hello")

    log = Greeting(host, tmp_path / "t.jsonl", "s", tmp_path).greet()
    assert isinstance(log, Transcript)
    assert [step["text"] for step in stream.whole(str(log.path)) if step["kind"] == "prompt"] == ["Hello"]
