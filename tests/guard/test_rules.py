import json
import shutil

import pytest

from harness.guard import command_match, rule_book, rules
from harness.project import Project
from harness.shell.line import commands_of
from tests.support import Agent, context_of, refusal_of, rejected, watched_place


def add_command_rule(place, command, because, *options, cwd=None):
    return place.json("rule", "add", "--command", command, "--because", because, *options, cwd=cwd)["id"]


def write_rules(place, *rows):
    place.put(rules.FILE, "".join(f"{json.dumps(row)}\n" for row in rows))


@pytest.fixture(scope="module")
def generated():
    """A project with a rule for src/gen, a link to that folder and a worktree."""
    with watched_place() as place:
        place.harness("init", "--yes")
        place.commit("Add harness")
        place.harness("rule", "add", "--path", "src/gen/**", "--because", "run the generator")
        place.git("worktree", "add", "--quiet", ".claude/worktrees/w")
        place.put("src/gen/a.py", "")
        (place.project / "link").symlink_to("src/gen")
        yield place


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("npm install", "cd a && CI=1 npm --prefix x i -D left-pad"),
        ("npm install", "bash -c 'npm install'"),
        ("git push --force", "git -C x push origin main -f"),
        ("rm -rf", "xargs rm -f -r"),
        ("pip install", "python3.12 -m pip install x"),
        ("sudo", "sudo ls"),
        ("sudo rm", "sudo rm x"),
    ],
)
def test_a_command_rule_meets_other_spellings(rule, line):
    assert command_match.named_by([rule], commands_of(line, "/")) == [rule]


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("npm install", "npm --silent run install"),
        ("npm install", "npm install --help"),
        ("npm install", "echo npm install"),
        ("npm install", "pnpm install"),
        ("git push --force", "git push --force-with-lease"),
        ("rm -rf", "rm -r x"),
        ("pip install", "pip list"),
        ("sudo", "ls sudo"),
        ("sudo rm", "rm x; sudo ls"),
    ],
)
def test_a_command_rule_leaves_a_like_command_alone(rule, line):
    assert command_match.named_by([rule], commands_of(line, "/")) == []


@pytest.mark.parametrize("path", ["src/gen/a.py", "src/gen/new.py", "link/a.py", ".claude/worktrees/w/src/gen/a.py"])
def test_a_path_rule_stops_an_edit_even_by_a_subagent(generated, host, path):
    assert "run the generator" in refusal_of(Agent(generated, host).before_edit(path, agent_id="child"))


def test_a_path_rule_leaves_a_file_with_a_like_name_alone(generated, host):
    assert Agent(generated, host).before_edit("src/general.py") == {}


@pytest.mark.parametrize(
    "line",
    [
        "rm -rf src/*",
        "rm -rf .",
        "rm -r src/gen",
        "rm src/{gen,x}/a.py",
        "cp -rt src/gen a",
        "cp a.py src/gen/",
        "mv src x",
        "find src/gen -delete",
        "cd src; echo x > gen/a",
        "sed -i s/a/b/ src/gen/a",
    ],
)
def test_a_path_rule_stops_a_command_that_writes_there(generated, line):
    assert "run the generator" in refusal_of(Agent(generated).before_shell(line))


@pytest.mark.parametrize(
    "line", ["cp Makefile src", "mv tmp/new src", "rm src/*.py", "cat src/gen/a > b", "cp src/gen/a.py src/"]
)
def test_a_path_rule_lets_reads_and_writes_nearby_pass(generated, line):
    assert Agent(generated).before_shell(line) == {}


def test_a_new_rule_is_one_line_in_a_file_that_git_sees(shop):
    rule_id = add_command_rule(shop, "npm install", "we use pnpm")
    assert shop.git("status", "--porcelain") == "?? .harness/rules.jsonl\n"
    assert (shop.project / rules.FILE).read_text().startswith(f'{{"id":"{rule_id}","command":"npm install",')


def test_a_refusal_gives_the_reason_and_is_logged(agent, shop):
    add_command_rule(shop, "npm install", "we use pnpm")
    assert "we use pnpm" in refusal_of(agent.before_shell("npm install > log"))
    [call] = shop.json("audit")
    assert call["decision"] == "deny"
    assert call["outcome"] == "denied"


def test_a_warning_reminds_and_lets_the_call_through(agent, shop):
    add_command_rule(shop, "make", "it is slow", "--warn")
    reply = agent.before_shell("make")
    assert "it is slow" in context_of(reply)
    assert "permissionDecision" not in reply["hookSpecificOutput"]
    assert [call["decision"] for call in shop.json("audit")] == ["warn"]


def test_a_call_that_is_delivered_twice_counts_once(shop):
    add_command_rule(shop, "make", "no")
    agent = Agent(shop)
    agent.before_shell("make", "same-call")
    agent.before_shell("make", "same-call")
    assert [rule["fired"] for rule in shop.json("rule", "list")] == [1]


def test_a_rule_written_by_hand_needs_only_an_id_and_a_subject(shop):
    write_rules(shop, {"id": "own", "tool": "mcp__db__drop"})
    reply = Agent(shop).fire("pre-tool-use", tool_name="mcp__db__drop", tool_input={})
    assert "own (tool `mcp__db__drop`): no reason was given" in refusal_of(reply)


@pytest.mark.parametrize(
    "row", [{"id": "a", "command": "npm", "path": 5}, {"id": "a"}, {"command": "npm"}, {"id": "a", "path": ["x"]}]
)
def test_a_malformed_rule_is_passed_over(bare, row):
    write_rules(bare, row, {"id": "good", "command": "make"})
    assert [rule["id"] for rule in rules.load(Project(str(bare.project)))] == ["good"]


def test_the_list_shows_each_rules_effect(shop):
    write_rules(shop, {"id": "a", "command": "make", "warn": True}, {"id": "b", "path": "gen", "because": "Built."})
    _, first, second = shop.harness("rule", "list").splitlines()
    assert first.split()[:5] == ["a", "warn", "0", "command", "`make`"]
    assert second.split() == ["b", "refuse", "0", "path", "`gen`", "Built"]


def test_a_removed_rule_no_longer_holds(shop):
    shop.harness("rule", "remove", add_command_rule(shop, "make", "no"))
    assert Agent(shop).before_shell("make") == {}


def test_removing_a_rule_keeps_every_other_byte():
    text = b'{"id": "a"}\r\n{torn\n{"id": "b"}\n'
    assert rule_book.without(text, "b") == b'{"id": "a"}\r\n{torn\n'


def test_removing_an_unknown_rule_is_an_error(generated):
    assert "No rule has the id R-none" in rejected(generated, "rule", "remove", "R-none")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--command", "a | b"], "one command"),
        (["--command", " "], "neither may be empty"),
        (["--path", ""], "neither may be empty"),
        (["--path", "../x"], "outside the project"),
        (["--path", "a", "--command", "b"], "either --command or --path"),
        ([], "either --command or --path"),
    ],
)
def test_a_bad_subject_is_a_usage_error(generated, options, message):
    assert message in rejected(generated, "rule", "add", *options, "--because", "x", code=2)


def test_a_rule_holds_in_every_worktree_until_one_of_them_removes_it(shop):
    side = shop.worktree("side")
    third = shop.folder / "third"
    shop.git("worktree", "add", "--quiet", str(third))
    of_main = add_command_rule(shop, "make", "main's")
    add_command_rule(shop, "just", "the side's", cwd=side)
    for folder in (shop.project, side, third):
        assert "main's" in refusal_of(Agent(shop, cwd=folder).before_shell("make"))
        assert "the side's" in refusal_of(Agent(shop, cwd=folder).before_shell("just"))
    assert f"(from {side})" in shop.harness("rule", "list")
    shop.harness("rule", "remove", of_main, cwd=third)
    assert Agent(shop).before_shell("make") == {}


def test_a_worktree_that_was_deleted_takes_its_rules_along(shop):
    side = shop.worktree("side")
    add_command_rule(shop, "just", "the side's", cwd=side)
    shutil.rmtree(side)
    assert Agent(shop).before_shell("just") == {}


def test_a_path_rule_covers_the_files_of_every_worktree(shop):
    shop.put("gen/api.py", "")
    shop.commit("Generate")
    side = shop.worktree("side")
    shop.harness("rule", "add", "--path", "gen/**", "--because", "generated")
    agent = Agent(shop)
    assert refusal_of(agent.before_edit(f"../{side.name}/gen/new.py"))
    assert refusal_of(agent.before_shell(f"cd '{side}' && echo z >> gen/api.py"))
    assert refusal_of(agent.before_shell(f"rm -r '{side}/gen'"))
    assert refusal_of(Agent(shop, cwd=side).before_edit(shop.project / "gen/new.py"))
    assert not refusal_of(agent.before_edit(side / "src/new.py"))
    assert not refusal_of(agent.before_edit("../stranger/gen/new.py"))
