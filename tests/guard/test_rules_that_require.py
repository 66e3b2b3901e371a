"""A check must have passed since the last edit."""

import pytest

from harness.base import clock
from harness.base.errors import UsageError
from harness.guard import requirements, rule_book
from harness.project.paths import Project
from harness.session.folder import Session
from harness.shell.line import commands_of
from harness.test_bed import transcripts
from tests.support import Agent, context_of, init_in_process, refusal_of, watched_place


class Work:
    """A made-up session, judged without a hook."""

    def __init__(self, folder, host):
        self.root = folder / "shop"
        self.root.mkdir()
        self.log = transcripts.begin(host, folder / "logs/session.jsonl", "one", self.root).prompt("Fix it")
        self.session = Session(Project(str(self.root)), "one")
        self.session.point_to(host, str(self.log.path))

    def standing(self, line="git push", require="make lint"):
        rule = rule_book.make_requirement("git push", require, "CI", warn=False)
        unmet = requirements.unmet(self.session, [rule], commands_of(line, str(self.root)))
        return unmet[0][1] if unmet else "passed"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(requirements, "_WRITING_DELAY", 0)


@pytest.fixture
def work(tmp_path, host):
    return Work(tmp_path, host)


@pytest.fixture
def edited(tmp_path):
    work = Work(tmp_path, "claude")
    work.log.edit("a.py")
    return work


@pytest.mark.parametrize(
    "line",
    [
        "make lint && git push",
        "make lint > lint.log 2>&1 && git push | tail -3",
        'make lint && git add -A && git commit -m "$(date; whoami)" && git push',
        "make lint &&\n git log | head && git push",
        "(cd . && make test lint) && git push",
        "bash -c 'make lint && git push'",
        "sh -c 'make lint' && git push",
        "sed -i s/a/b/ a.py; make lint && git push",
        "make lint && echo x > /tmp/note && git push",
        "make lint || exit 1; git push",
        "set -euo pipefail\nmake lint | tail\ngit push",
        "if make lint; then git push; fi",
    ],
)
def test_a_line_that_pushes_only_after_a_pass_is_let_through(edited, line):
    assert edited.standing(line) == "passed"


@pytest.mark.parametrize(
    "line",
    [
        "make lint; git push",
        "make lint\ngit push",
        "make lint || git push",
        "make lint & git push",
        "make lint | tail -3 && git push",
        "(make lint && true) | tail && git push",
        "sh -c 'make lint' | tail && git push",
        "make lint || true && git push",
        "true || make lint && git push",
        "! make lint && git push",
        "echo $(make lint) && git push",
        "git push && make lint",
        "make lint && git push; git push --tags",
        "make -n lint && git push",
        "make test && git push",
        "cd /elsewhere && make lint && git push",
        "set -e; make lint && true; git push",
        "if make lint; then true; else git push; fi",
    ],
)
def test_a_line_that_may_push_without_a_pass_is_not(edited, line):
    assert edited.standing(line) == "edited"


@pytest.mark.parametrize("line", ["make lint && sed -i s/a/b/ a.py && git push", "echo x > a.py; git push"])
def test_an_edit_on_the_line_outdates_even_an_earlier_pass(edited, line):
    edited.log.shell("make lint")
    assert edited.standing(line) == "edited-on-line"


def test_a_check_that_never_ran_has_not_passed(work):
    assert work.standing() == "not-run"


def test_a_pass_after_the_last_edit_counts(work):
    work.log.edit("a.py").shell("make lint").shell("git commit -am x")
    assert work.standing() == "passed"


def test_a_pass_before_the_last_edit_does_not(work):
    work.log.shell("make lint").edit("a.py")
    assert work.standing() == "edited"


def test_a_failure_after_a_pass_decides(work):
    work.log.shell("make lint").shell("make lint", "make: *** [lint] Error 1", "failed")
    assert work.standing() == "failed"


def test_an_edit_that_failed_or_is_outside_the_project_outdates_nothing(work):
    work.log.shell("make lint").edit("a.py", "failed").shell("echo x > ~/notes")
    assert work.standing() == "passed"


@pytest.mark.parametrize(
    ("require", "ran", "output", "expected"),
    [
        ("make lint", "sed -i s/a/b/ a.py && make lint", "", "passed"),
        ("make lint", "make lint && sed -i s/a/b/ a.py", "", "edited"),
        ("make lint", "make lint 2>&1 | tail -5", "make: *** [Makefile:2: lint] Error 1", "failed"),
        ("pytest", "uv run pytest -q | tee out.log", "3 passed in 0.1s", "passed"),
        ("pytest", "pytest tests/test_a.py", "3 passed in 0.1s", "edited"),
        ("npm test", "npm run test", "", "passed"),
        ("./sign-off all", "cd . && ./sign-off all", "", "passed"),
        ("./sign-off all", "./sign-off all | tail", "", "unclear"),
        ("./sign-off all", "./sign-off all; echo done", "done", "unclear"),
    ],
)
def test_an_earlier_line_counts_by_what_it_shows(edited, require, ran, output, expected):
    edited.log.shell(ran, output)
    assert edited.standing(require=require) == expected


def test_a_run_in_the_background_counts_once_it_has_ended(work):
    work.log.edit("a.py").launch("make lint")
    assert work.standing() != "passed"
    work.log.end_launch()
    assert work.standing() == "passed"


def test_a_run_that_was_launched_before_an_edit_does_not_count(tmp_path):
    work = Work(tmp_path, "claude")
    work.log.launch("make lint")
    launch = work.log.last_call
    work.log.edit("a.py")
    work.log.last_call = launch
    work.log.end_launch()
    assert work.standing() == "edited"


def test_a_subagents_edit_and_its_pass_both_count(work):
    work.log.time = clock.ago(30)
    work.log.shell("make lint")
    helper = work.log.subagent("helper")
    helper.time = clock.ago(20)
    helper.edit("a.py")
    assert work.standing() == "edited"
    helper.time = clock.ago(10)
    helper.shell("make lint")
    assert work.standing() == "passed"


def test_a_pass_far_back_in_the_transcript_is_found(work):
    work.log.edit("a.py").shell("make lint")
    for _ in range(8):
        work.log.bookkeeping(200_000).shell("git status")
    assert work.standing() == "passed"


@pytest.mark.parametrize(
    ("check", "advice"), [("make lint", "could then never run"), ("cat x", "in a script"), ("tox -e py*", "wildcard")]
)
def test_a_rule_that_could_never_be_satisfied_is_not_made(check, advice):
    with pytest.raises(UsageError, match=advice):
        rule_book.make_requirement("make", check, "CI", warn=False)


@pytest.fixture(scope="module")
def ruled():
    with watched_place() as place:
        init_in_process(place, "--set", 'disable=["audit"]')
        project = Project(str(place.project))
        for before, check, warn in (("git push", "make lint", False), ("gh pr", "tox", True), ("stop", "mypy", False)):
            rule_book.add(project, rule_book.make_requirement(before, check, "CI fails on it", warn=warn))
        yield place


def test_the_hook_says_what_to_run_and_then_lets_the_push_pass_without_an_audit_log(ruled, host):
    agent = Agent(ruled, host)
    agent.log.prompt("Ship it").edit("a.py")
    assert "Run `make lint`" in refusal_of(agent.before_shell("git push"))
    agent.log.shell("make lint")
    assert agent.before_shell("git push") == {}


def test_a_warning_only_reminds(ruled):
    reply = Agent(ruled).before_shell("gh pr create")
    assert "`tox` has not run" in context_of(reply)
    assert not refusal_of(reply)


def test_a_turn_that_changed_files_is_asked_once(ruled, host):
    agent = Agent(ruled, host)
    agent.log.prompt("Fix it").edit("a.py")
    assert "Run `mypy`" in agent.stop()["reason"]
    assert "decision" not in agent.stop()


def test_a_turn_that_changed_nothing_is_not_asked_about_an_earlier_one(ruled):
    agent = Agent(ruled)
    agent.log.prompt("Fix it").edit("a.py").reply("Done.").prompt("Why?")
    assert "decision" not in agent.stop()


def test_a_turn_that_ran_the_check_is_not_asked(ruled):
    agent = Agent(ruled)
    agent.log.prompt("Fix it").edit("a.py").shell("mypy")
    assert "decision" not in agent.stop()


def test_a_headless_run_is_never_asked(ruled, host):
    agent = Agent(ruled, host, headless=True)
    agent.log.prompt("Fix it").edit("a.py")
    assert "decision" not in agent.stop()
