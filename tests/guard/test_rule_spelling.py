"""A rule means what was typed."""

import os

import pytest

from harness.base import UsageError, globs
from harness.guard import command_match, mcp_calls, rule_book, rule_spelling, rules
from harness.project import Project, typed_paths
from harness.shell.line import commands_of
from tests.support import Agent, init_in_process, refusal_of, watched_place


def meets(typed, line):
    stored = rule_book.make("command", typed, "why", warn=False)["command"]
    return bool(command_match.named_by([stored], commands_of(line, "/")))


@pytest.mark.parametrize(
    ("typed", "met", "spared"),
    [
        ("npm install *", "npm install", "npm test"),
        ("npm install:*", "npm i left-pad", "npm installer"),
        ("Bash(npm install:*)", "npm install", "npm ci"),
        ("npm:*", "npm ci", "pnpm ci"),
        ("npm run test:*", "npm run test:unit", "npm run build"),
        ("$ npm install", "npm install x", "npm ci"),
        ("git push --force*", "git push --force-with-lease", "git push"),
        ("git push --force*", "git push -f", "git push --follow-tags"),
        ("git push * main", "git push -u origin main", "git push origin side"),
        ("rm -rf:*", "rm -fr x", "rm -f x"),
        ("rm -rf [*]", "rm -rf *", "rm -rf build"),
        ("git push <remote> main", "git push origin main", "git push origin side"),
        ("npm install ...", "npm install left-pad", "npm ci"),
        ("go vet ./...", "go vet ./...", "go vet ./cmd"),
        ("mysql -p*", "mysql -prod", "mysql -u me"),
        ("go test -race", "go test -v -race ./...", "go test -cover -failfast"),
        ("go test -v", "go test -v", "go test -cover"),
        ("find -delete", "find . -name x -delete", "find . -maxdepth 1 -ls"),
        ("tool -race", "tool -race", "tool -cover -failfast"),
        ("rsync -avzh", "rsync -av -zh a b", "rsync -av a b"),
    ],
)
def test_a_typed_command_meets_what_it_means_and_no_more(typed, met, spared):
    assert meets(typed, met)
    assert not meets(typed, spared)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("mysql -prod", r"'mysql -p\*'"),
        ("np* install", "whole name"),
        ("make > log", "'make'"),
        ("a" * 501, "500"),
        ("npm install, yarn add", "one for 'npm install'"),
        ("^npm install", "no regular expression"),
        ("git push —force", "git push --force"),
        ("git commit –n", "git commit -n"),
        ("psql -c “drop”", '"drop"'),
    ],
)
def test_a_command_that_would_miss_is_refused_with_a_spelling(typed, advice):
    with pytest.raises(UsageError, match=advice):
        rule_book.make("command", typed, "why", warn=False)


@pytest.mark.parametrize(("stored", "line"), [("mysql -p[REDACTED]", "mysql -prod"), ("$ npm install *", "npm i")])
def test_a_rule_that_an_earlier_release_stored_as_typed_now_holds(stored, line):
    assert command_match.named_by([stored], commands_of(line, "/")) == [stored]


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = tmp_path / "shop"
    for folder in ("src/gen", "@types", ".harness"):
        (root / folder).mkdir(parents=True)
    monkeypatch.chdir(root)
    return Project(str(root))


@pytest.mark.parametrize(
    ("typed", "met", "spared"),
    [
        ("*.{py,ts}", "src/a.ts", "src/a.js"),
        ("{a.py,lib/b.py}", "lib/b.py", "c.py"),
        ("*.{py, ts}", "src/a.ts", "src/a.js"),
        ("src\\gen", "src/gen/a.py", "src/a.py"),
        ("Edit(src/gen/**)", "src/gen/a.py", "src/a.py"),
        ("`src/a.py:12`", "src/a.py", "src/b.py"),
        ("{src/gen,lib}/*.py", "lib/a.py", "src/a.py"),
        ("src/**.py", "src/a/b/c.py", "lib/c.py"),
        ("@src/gen", "src/gen/a.py", "src/a.py"),
        ("@types/a.ts", "@types/a.ts", "types/a.ts"),
        ("src/a.py:12", "src/a.py", "src/b.py"),
        ("@src/a.py#L3-9", "src/a.py", "src/b.py"),
        ("src//gen/../a.py", "src/a.py", "src/gen/a.py"),
        ("~/.ssh", "../.ssh/config", ".ssh/config"),
        ("~/shop/src", "src/a.py", "a.py"),
    ],
)
def test_a_typed_path_meets_what_it_means_and_no_more(project, typed, met, spared):
    rule = rule_book.make("path", typed_paths.pattern(project, typed), "why", warn=False)
    assert rules.met_by(project, [rule], "", [], [os.path.abspath(met)]) == [rule]
    assert rules.met_by(project, [rule], "", [], [os.path.abspath(spared)]) == []


@pytest.mark.parametrize(("typed", "advice"), [("a.py, lib/b.py", "{a.py,lib/b.py}"), (r".*\.lock", "is a glob")])
def test_a_path_that_would_miss_is_refused_with_a_spelling(project, typed, advice):
    with pytest.raises(UsageError, match=advice):
        rule_spelling.refuse_odd_path(project.root, typed_paths.pattern(project, typed))


def test_a_home_path_that_the_shell_expanded_is_stored_for_everybody(project, tmp_path):
    assert typed_paths.pattern(project, f"{tmp_path}/.ssh") == "~/.ssh"


def test_letter_case_is_ignored_only_on_a_disk_that_ignores_it(project):
    rule = rule_book.make("path", "src/gen", "why", warn=False)
    edits = [f"{project.root}/SRC/Gen/a.py"]
    if not os.path.exists(".HARNESS"):
        assert rules.met_by(project, [rule], "", [], edits) == []
        os.symlink(".harness", ".HARNESS")  # which is how such a disk is told
    assert rules.met_by(project, [rule], "", [], edits) == [rule]


def test_a_literal_brace_in_a_name_still_matches():
    assert globs.matches("{{slug}}/a,b.py", "{{slug}}/a,b.py")


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("cd /tmp; cd -; tool", "/shop"),
        ("cd a; cd /tmp; cd -; tool", "/shop/a"),
        ("cd a; pushd /x; pushd /y; popd; popd; tool", "/shop/a"),
    ],
)
def test_the_folder_is_followed_back(line, folder):
    assert commands_of(line, "/shop")[-1].folder == folder


@pytest.mark.parametrize(
    ("tool", "arguments", "paths"),
    [
        ("write_file", {"path": "a", "content": "b"}, ["/shop/a"]),
        ("replaceSymbolBody", {"relativePath": "a"}, ["/shop/a"]),
        ("move_file", {"source": "a", "destination": "b"}, ["/shop/a", "/shop/b"]),
        ("copy_file", {"source": "a", "destination": "b"}, ["/shop/b"]),
        ("push_files", {"files": [{"path": "a", "content": "b"}]}, ["/shop/a"]),
        ("editor", {"command": "create", "path": "a"}, ["/shop/a"]),
        ("editor", {"command": "view", "path": "a"}, []),
        ("read_file", {"path": "a"}, []),
        ("get_edit_history", {"path": "a"}, []),
        ("edit_file", {"path": "a", "dryRun": True}, []),
    ],
)
def test_an_mcp_tool_writes_by_its_name_and_arguments(tool, arguments, paths):
    assert mcp_calls.written(f"mcp__files__{tool}", arguments, "/shop") == paths


@pytest.fixture(scope="module")
def ruled():
    with watched_place() as place:
        init_in_process(place, "--set", "anti_flag_rules=[{pattern='print', why='log'}]")
        project = Project(str(place.project))
        rule_book.add(project, rule_book.make("command", "npm install", "we use pnpm", warn=False, rule_id="R-npm"))
        rule_book.add(project, rule_book.make("path", "src/gen", "it is generated", warn=False))
        yield place


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("Monitor", {"command": "npm install"}, "we use pnpm"),
        ("Monitor", {"command": "git commit --no-verify -m x"}, "would skip"),
        ("mcp__shell__run", {"command": "npm", "args": ["install"]}, "we use pnpm"),
        ("mcp__files__write_file", {"path": "src/gen/a.py", "content": ""}, "it is generated"),
    ],
)
def test_another_tool_that_does_the_same_is_refused(ruled, tool, arguments, reason):
    assert reason in refusal_of(Agent(ruled).fire("pre-tool-use", tool_name=tool, tool_input=arguments))


def test_an_mcp_tool_may_read_a_ruled_path(ruled):
    assert Agent(ruled).fire("pre-tool-use", tool_name="mcp__files__read_file", tool_input={"path": "src/gen"}) == {}


def test_a_trial_names_the_rule_that_meets_a_command(ruled):
    assert [rule["id"] for rule in ruled.json("rule", "test", "cd a && npm i x")] == ["R-npm"]


def test_a_trial_says_when_no_rule_does(ruled):
    assert ruled.harness("rule", "test", "npm ci") == "No rule meets this command.\n"


def test_adding_a_rule_shows_the_past_calls_that_it_would_have_met(shop):
    agent = Agent(shop)
    agent.log.prompt("Go").shell("yarn add a").shell("cd web && yarn add b").shell("yarn test")
    agent.stop()
    _, count, *examples = shop.harness("rule", "add", "--command", "yarn add", "--because", "pnpm").splitlines()
    assert count == "It would have met 2 past calls in 1 session on record, such as:"
    assert examples == ["  yarn add a", "  cd web && yarn add b"]


def test_a_dry_run_only_counts(shop):
    agent = Agent(shop)
    agent.log.prompt("Go").edit("gen/a.py").edit("b.py").shell("cat gen/a.py")
    agent.stop()
    agent.before_edit("gen/c.py")
    assert shop.json("rule", "add", "--path", "gen", "--dry-run")["past"]["calls"] == 2
    assert not (shop.project / rules.FILE).exists()
