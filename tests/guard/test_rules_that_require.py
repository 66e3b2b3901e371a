"""A check must have passed on the files as they are."""

import subprocess
import time

import pytest

from harness.base import UsageError, clock
from harness.guard import requirements, rule_book
from harness.project import Project
from harness.session import Session
from harness.shell.line import commands_of
from harness.test_bed import transcripts
from tests.support import Agent, context_of, expect_hook_error, init_in_process, refusal_of, watched_place

GIT = "git -c user.name=Ann -c user.email=ann@example.com"
REPOSITORY = f"""
git init -q -b main; mkdir src; echo build > .gitignore; echo 1 | tee a.py src/b.py; ln -s a.py link
git add .; {GIT} commit -qm First; git branch same
git checkout -qb other; echo 2 > a.py; {GIT} commit -qam Other
git checkout -qb smaller main; git rm -q src/b.py; {GIT} commit -qm Smaller
git checkout -q main; echo 3 > src/b.py; git stash -q
"""


class Work:
    """A made-up session in a real repository, judged without a hook."""

    def __init__(self, folder, host, setup=REPOSITORY):
        self.root = folder / "shop"
        self.root.mkdir()
        self.outside_the_session(setup)
        self.log = transcripts.begin(host, folder / "logs/session.jsonl", "one", self.root).prompt("Fix it")
        self.session = Session(Project(str(self.root)), "one")
        self.session.point_to(host, str(self.log.path))

    def outside_the_session(self, script):
        time.sleep(0.02)  # a file's time moves in ticks
        subprocess.run(["sh", "-ec", script], cwd=self.root, check=True, capture_output=True)

    def call(self, line, does=None):
        """Make a call as a host does: the hook, the command or what stands for it, the transcript."""
        required = [rule_for("make lint")]
        requirements.note_passes(self.session, required)
        requirements.note_checks(self.session, required, commands_of(line, str(self.root)))
        self.outside_the_session(does or line)
        self.log.shell(line)

    def status(self, line="git push", require="make lint"):
        unmet = requirements.unmet(self.session, [rule_for(require)], commands_of(line, str(self.root)))
        return unmet[0][1] if unmet else "passed"


def rule_for(check):
    return rule_book.make_requirement("git push", check, "CI", warn=False)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(requirements, "_WRITING_DELAY", 0)


@pytest.fixture
def work(tmp_path, host):
    return Work(tmp_path, host)


@pytest.fixture
def fresh(tmp_path):
    return Work(tmp_path, "claude")


@pytest.fixture(scope="module")
def unchecked(tmp_path_factory):
    return Work(tmp_path_factory.mktemp("unchecked"), "claude", "git init -q; echo build > .gitignore")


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
        "make lint && make test && git checkout -b new && rm -rf build && git push",
    ],
)
def test_a_line_that_pushes_only_after_a_pass_is_let_through(unchecked, line):
    assert unchecked.status(line) == "passed"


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
        "make -i lint && git push",
        "make -sij4 lint && git push",
        "make --ignore-errors lint && git push",
        "make -t lint && git push",
        "make -f other.mk lint && git push",
        "make test && git push",
        "cd /elsewhere && make lint && git push",
        "set -e; make lint && true; git push",
        "if make lint; then true; else git push; fi",
    ],
)
def test_a_line_that_may_push_without_a_pass_is_not(unchecked, line):
    assert unchecked.status(line) != "passed"


@pytest.mark.parametrize(
    "between", ["sed -i s/a/b/ a.py", "echo x > a.py", "python3 fix.py", "ruff check --fix .", "git pull", "black ."]
)
def test_what_may_change_files_on_the_line_voids_a_pass(unchecked, between):
    assert unchecked.status(f"make lint && {between} && git push") == "changed-on-line"


@pytest.mark.parametrize("path", ["src/b.py", "new/deep/c.py"])
def test_taking_the_last_file_out_of_a_folder_voids_a_pass(fresh, path):
    fresh.outside_the_session("mkdir -p new/deep; echo 1 > new/deep/c.py")
    fresh.call("make lint", does="true")
    assert fresh.status() == "passed"
    fresh.outside_the_session(f"rm {path}")
    assert fresh.status() == "changed"


CHANGES = [
    "python3 -c \"open('a.py', 'w').write('x')\"",
    "find . -name b.py -exec cp .gitignore {} +",
    "git checkout other",
    "git checkout smaller",
    "git reset --hard other",
    "git stash pop",
    "git pull --ff-only . other",
    "echo 1 > new.py",
    "rm -r src",
    "mv a.py c.py",
    "chmod +x a.py",
    "ln -sf src/b.py link",
    f"echo 2 > a.py; {GIT} commit -am Change",
    "git update-index --assume-unchanged a.py; echo 2 > a.py",
    "touch -r a.py build; echo 2 > a.py; touch -r build a.py",
]


@pytest.mark.parametrize("by", ["call", "outside_the_session"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_voids_a_pass_whoever_makes_it(fresh, change, by):
    fresh.call("make lint", "true")
    assert fresh.status() == "passed"
    getattr(fresh, by)(change)
    assert fresh.status() == "changed"


@pytest.mark.parametrize("by", ["call", "outside_the_session"])
@pytest.mark.parametrize("harmless", [f"git add .; {GIT} commit -m Work", "echo x > build", "git checkout same"])
def test_a_commit_or_an_ignored_file_voids_no_pass(fresh, harmless, by):
    fresh.outside_the_session("""echo 5 > a.py; echo 6 > 'new "é".py'; rm src/b.py""")
    fresh.call("make lint", "true")
    getattr(fresh, by)(harmless)
    assert fresh.status() == "passed"


def test_files_that_are_put_back_keep_their_pass(work):
    work.call("make lint", "true")
    work.call("git checkout other")
    work.call("git checkout main")
    assert work.status() == "passed"


def test_what_the_check_rewrote_is_what_it_passed_on(work):
    work.call("make lint", "echo 4 > a.py; rm src/b.py; touch report")
    assert work.status() == "passed"
    work.call("git checkout .; rm report")
    assert work.status() == "changed"


@pytest.mark.parametrize(("does", "expected"), [("echo 2 > a.py", "changed"), ("rm a.py", "changed"), (":", "passed")])
def test_what_follows_the_check_on_its_line_is_judged_by_the_disk(work, does, expected):
    work.call("make lint && python3 other.py", does)
    assert work.status() == expected


def test_a_change_in_a_submodule_voids_a_pass(fresh):
    fresh.outside_the_session("git -c protocol.file.allow=always submodule add ./ inner")
    fresh.call("make lint", "true")
    fresh.call("echo 2 > inner/a.py")
    assert fresh.status() == "changed"


def test_outside_git_the_disk_alone_tells(tmp_path):
    work = Work(tmp_path, "claude", "echo 1 > a.py")
    work.call("make lint", "true")
    work.call("mkdir .cache; touch .cache/x")
    assert work.status() == "passed"
    work.call("echo 2 > a.py")
    assert work.status() == "changed"


@pytest.mark.parametrize("push", ["cd ../side && git push", "git -C ../side push", "git -C .. -C side push"])
def test_a_pass_holds_for_its_own_worktree(fresh, push):
    fresh.outside_the_session("git worktree add ../side other")
    fresh.call("make lint", "true")
    assert fresh.status(push) == "not-run"
    fresh.call("cd ../side && make lint", "true")
    assert fresh.status(push) == "passed"


@pytest.mark.parametrize(
    ("files", "require", "ran", "expected"),
    [
        ("Makefile o/Makefile", "make lint", "(cd o && make lint)", "not-run"),
        ("Makefile o/makefile o/package.json", "make lint", "cd o && make lint", "not-run"),
        ("Makefile o/Makefile", "make lint", "cd o && make -C .. lint", "passed"),
        ("package.json o/Makefile", "make lint", "cd o && make lint", "passed"),
        ("package.json o/package.json", "npm test", "cd o && npm test", "not-run"),
        ("package.json", "npm test", "cd o && npm test", "passed"),
        ("pyproject.toml", "pytest", "cd o && pytest", "not-run"),
        ("package.json o/pyproject.toml", "pytest", "cd o && uv run pytest", "passed"),
        ("go.mod", "go test ./...", "cd o && go test ./...", "not-run"),
        ("test.sh o/test.sh", "./test.sh", "cd o && ./test.sh", "not-run"),
        ("o/test.sh", "./test.sh", "cd o && ./test.sh", "passed"),
        ("o/notes.txt", "make lint", "cd o && make lint", "passed"),
    ],
)
def test_a_run_in_a_subfolder_counts_only_if_it_is_the_projects_whole_check(tmp_path, files, require, ran, expected):
    work = Work(tmp_path, "claude", f"git init -q; mkdir o; touch {files}")
    assert work.status(f"{ran} && git push", require) == expected
    work.log.shell(ran)
    assert work.status(require=require) == expected


def test_a_packages_own_check_is_enough_for_a_command_on_that_package(tmp_path):
    work = Work(tmp_path, "claude", "git init -q; mkdir a b; touch package.json a/package.json b/package.json")
    rule = rule_book.make_requirement("npm publish", "npm test", "CI", warn=False)
    work.log.shell("cd a && npm test")
    assert not requirements.unmet(work.session, [rule], commands_of("cd a && npm publish", str(work.root)))
    assert requirements.unmet(work.session, [rule], commands_of("cd b && npm publish", str(work.root)))


def test_a_failure_after_a_pass_decides(work):
    work.log.shell("make lint").shell("make lint", "make: *** [lint] Error 1", "failed")
    assert work.status() == "failed"


@pytest.mark.parametrize(
    ("require", "ran", "output", "expected"),
    [
        ("make lint", "sed -i s/a/b/ a.py && make lint", "", "passed"),
        ("make lint", "make lint 2>&1 | tail -5", "make: *** [Makefile:2: lint] Error 1", "failed"),
        ("pytest", "uv run pytest -q | tee out.log", "3 passed in 0.1s", "passed"),
        ("pytest", "pytest tests/test_a.py", "3 passed in 0.1s", "not-run"),
        ("npm test", "npm run test", "", "passed"),
        ("make lint", "make -i lint", "make: [Makefile:2: lint] Error 1 (ignored)", "not-run"),
        ("make lint", "make -skj4 lint", "", "passed"),
        ("make -i lint", "make -i lint", "", "passed"),
        ("ruff check", "ruff check --exit-zero", "", "not-run"),
        ("cargo test", "cargo test --no-fail-fast", "", "passed"),
        ("./sign-off all", "cd . && ./sign-off all", "", "passed"),
        ("./sign-off all", "./sign-off all | tail", "", "unknown"),
        ("./sign-off all", "./sign-off all; echo done", "done", "unknown"),
    ],
)
def test_an_earlier_line_counts_by_what_it_shows(fresh, require, ran, output, expected):
    fresh.log.shell(ran, output)
    assert fresh.status(require=require) == expected


def test_an_unknown_outcome_leaves_an_earlier_pass_as_it_was(fresh):
    fresh.log.shell("./sign-off").shell("./sign-off | tail")
    assert fresh.status(require="./sign-off") == "passed"


def test_a_run_in_the_background_counts_once_it_has_ended(work):
    work.log.launch("make lint")
    assert work.status() != "passed"
    work.log.end_launch()
    assert work.status() == "passed"


def test_a_run_that_was_launched_before_an_edit_does_not_count(fresh):
    fresh.log.launch("make lint")
    launch = fresh.log.last_call
    fresh.call("echo 2 > a.py")
    fresh.outside_the_session("true")
    fresh.log.last_call = launch
    fresh.log.end_launch()
    assert fresh.status() == "changed"


def test_a_subagents_pass_counts(work):
    helper = work.log.subagent("helper")
    helper.time = clock.now()
    helper.shell("make lint")
    assert work.status() == "passed"


def test_a_pass_far_back_in_the_transcript_is_found(work):
    work.log.shell("make lint")
    for _ in range(8):
        work.log.bookkeeping(200_000).shell("git status")
    assert work.status() == "passed"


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
        for before, check, warn in (("git push", "./sign-off", False), ("gh pr", "tox", True), ("stop", "mypy", False)):
            rule_book.add(project, rule_book.make_requirement(before, check, "CI fails on it", warn=warn))
        yield place


def test_the_hook_says_what_to_run_and_then_lets_the_push_pass_without_an_audit_log(ruled, host):
    agent = Agent(ruled, host)
    agent.log.prompt("Ship it")
    assert "Run `./sign-off`" in refusal_of(agent.before_shell("git push"))
    agent.log.shell("./sign-off | tail -1")
    assert "Run it without the filter" in refusal_of(agent.before_shell("git push"))
    agent.log.shell("./sign-off")
    assert agent.before_shell("git push") == {}


def test_where_git_fails_nothing_is_let_through(shop):
    shop.harness("rule", "add", "--before", "git push", "--require", "make lint", "--because", "CI")
    agent = Agent(shop)
    agent.log.prompt("Ship it").shell("make lint")
    shop.put(".git/index", "damaged")
    expect_hook_error(shop, "git ls-files failed")
    assert "could not read whether" in refusal_of(agent.before_shell("git push"))


def change_by_a_script(agent):
    agent.prompt("Fix it")
    agent.before_shell("python3 fix.py")
    agent.place.put("a.py", agent.id)
    agent.log.shell("python3 fix.py")


def test_a_warning_only_reminds(ruled):
    reply = Agent(ruled).before_shell("gh pr create")
    assert "`tox` has not run" in context_of(reply)
    assert not refusal_of(reply)


def test_a_turn_that_changed_files_is_asked_once(ruled, host):
    agent = Agent(ruled, host)
    change_by_a_script(agent)
    assert "Run `mypy`" in agent.stop()["reason"]
    assert "decision" not in agent.stop()


def test_a_turn_that_changed_nothing_is_not_asked_about_an_earlier_one(ruled):
    agent = Agent(ruled)
    change_by_a_script(agent)
    agent.prompt("Why?")
    agent.before_shell("python3 explain.py")
    assert "decision" not in agent.stop()


def test_a_turn_that_ran_the_check_is_not_asked(ruled):
    agent = Agent(ruled)
    change_by_a_script(agent)
    agent.log.shell("mypy")
    assert "decision" not in agent.stop()


def test_a_headless_run_is_never_asked(ruled, host):
    agent = Agent(ruled, host, headless=True)
    change_by_a_script(agent)
    assert "decision" not in agent.stop()


def test_a_ban_on_the_same_line_does_not_wait_for_git(shop):
    shop.harness("rule", "add", "--before", "git push", "--require", "make lint", "--because", "CI")
    shop.harness("rule", "add", "--command", "git push --force", "--because", "history is shared")
    shop.put(".git/index", "damaged")
    assert "history is shared" in refusal_of(Agent(shop).before_shell("git push --force"))


@pytest.mark.parametrize(
    ("line", "required", "is_met"),
    [
        ("rtk pytest", "pytest", True),
        ("rtk proxy terraform validate", "terraform validate", True),
        ("rtk echo terraform validate", "terraform validate", False),
        ("sha256sum ./sign-off", "./sign-off", False),
    ],
)
def test_a_required_command_counts_behind_a_launcher(tmp_path, line, required, is_met):
    assert (Work(tmp_path, "claude").status(f"{line} && git push", required) == "passed") == is_met
