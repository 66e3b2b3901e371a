"""No rule goes off in silence."""

import gc
import json

import pytest

from harness.guard import Screening, rule_book, rule_spelling, rules
from harness.hooks import pre_tool_use
from harness.hooks.run import Hook
from harness.hosts.events import Event
from harness.project import Project
from harness.shell.line import Reading
from tests.base.growth import LINEAR, growth
from tests.support import Agent, init_in_process, refusal_of, watched_place

ITEMS = "{" + ",".join(f"n{number}" for number in range(110)) + "}"
NESTED = "echo " + '"$(echo ' * 45 + "x" + ')"' * 45
HUGE = "x" * 5_000_000


def decision_of(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecision")


def ban(kind, subject, rule_id="", *, warn=False):
    return rule_book.make(kind, subject, "why", warn=warn, rule_id=rule_id)


def hook_for(folder, rule, line, host="claude"):
    (folder / ".harness").mkdir(exist_ok=True)
    project = Project(str(folder))
    rule_book.add(project, rule)
    event = Event(host)
    event.session = "one"
    event.cwd = str(folder)
    event.tool_kind = "shell"
    event.command = line
    return Hook("pre-tool-use", event, project)


def decided(folder, rule, line, host="claude"):
    hook = hook_for(folder, rule, line, host)
    screening = Screening(hook.session, hook.event, hook.reply)
    screening.run(hook.slots)
    return screening.decision


@pytest.mark.parametrize(
    "line",
    [
        pytest.param(NESTED, id="substitutions"),
        pytest.param("eval " * 12 + "true", id="scripts"),
        pytest.param("eval $(" * 20 + "true" + ")" * 20, id="rereading"),
        pytest.param("cd folder; " * 1000, id="folders"),
        pytest.param(" ".join(f"V{number}=1" for number in range(300)) + " sh -c true", id="variables"),
        pytest.param("nice " * 200 + "true", id="wrappers"),
    ],
)
def test_each_limit_of_the_parser_is_told(line):
    assert not Reading(line, "/").is_whole


@pytest.mark.parametrize(
    "make_line",
    [
        lambda count: "cd some-folder; " * count,
        lambda count: " ".join(f"V{number}=1" for number in range(count)) + " sh -c '" + "true; " * count + "'",
    ],
    ids=["folders", "variables"],
)
def test_many_folders_or_variables_take_linear_time(make_line):
    assert growth(lambda line: Reading(line, "/"), make_line, 500) < LINEAR


@pytest.mark.parametrize(("host", "expected"), [("claude", "ask"), ("codex", "deny")])
def test_a_line_nested_too_deep_is_put_to_the_user_or_refused(tmp_path, host, expected):
    assert decided(tmp_path, ban("command", "npm install"), NESTED, host) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (ban("path", "src/n109/n109/n109"), "ask"),
        (ban("path", "*.lock"), "ask"),
        (ban("path", "src/n0"), "deny"),
        (ban("path", "docs/**"), "pass"),
        (ban("command", "npm install"), "pass"),
        (ban("path", "*.lock", warn=True), "pass"),
    ],
)
def test_brace_lists_past_the_limit_ask_only_if_a_refusing_rule_could_apply(tmp_path, rule, expected):
    assert decided(tmp_path, rule, f"touch src/{ITEMS}/{ITEMS}/{ITEMS}") == expected


def test_a_glob_past_the_limit_asks(tmp_path):
    (tmp_path / "logs").mkdir()
    for number in range(510):
        (tmp_path / f"logs/{number}.log").touch()
    assert decided(tmp_path, ban("path", "*.lock"), "rm logs/*") == "ask"


def test_a_call_that_runs_the_hook_out_of_time_asks(tmp_path, monkeypatch, request):
    gc.disable()  # as in a real hook: a collector's callback would swallow the alarm
    request.addfinalizer(gc.enable)
    monkeypatch.setattr(pre_tool_use, "_SECONDS_TO_GUARD", 0.001)
    hook = hook_for(tmp_path, ban("command", "npm install"), "true; " * 100_000)
    pre_tool_use.handle(hook)
    assert "ran out of time" in hook.reply.ask


@pytest.fixture(scope="module")
def ruled():
    with watched_place() as place:
        init_in_process(place)
        rule_book.add(Project(str(place.project)), ban("path", "src/gen"))
        yield place


@pytest.mark.parametrize(("host", "expected"), [("claude", "ask"), ("codex", "deny")])
def test_a_command_of_over_4_mb_is_put_to_the_user_or_refused(ruled, host, expected):
    assert decision_of(Agent(ruled, host).before_shell(f"echo {HUGE} > src/gen/a")) == expected


@pytest.mark.parametrize(("path", "expected"), [("src/gen/a", "deny"), ("src/a", None)])
def test_a_write_of_over_4_mb_is_judged_by_its_path(ruled, path, expected):
    arguments = {"content": HUGE, "file_path": path}
    assert decision_of(Agent(ruled).fire("pre-tool-use", tool_name="Write", tool_input=arguments)) == expected


def test_with_no_rule_an_unreadable_call_passes(shop):
    assert Agent(shop, "codex").before_shell(NESTED) == {}


@pytest.mark.parametrize(
    ("second_line", "problem"),
    [
        ('{"id": "b", "comm', "line 2, is broken"),
        ('{"id": "b", "before": "git push"}', "line 2, is broken"),
        ('{"id": "a", "command": "just"}', "line 2, repeats the id a"),
        ('{"id": "b", "command": "just", "warn": "false"}', "the rule b refuses"),
        ('{"id": "b", "command": "git push —force"}', "Write: git push --force"),
        ('{"id": "b", "command": "npm install | tee"}', "line 2: the rule b may miss"),
        ('{"id": "b", "before": "git push", "require": "cat x"}', "Put it in a script"),
        ('{"id": "b", "path": "/src/generated"}', "Give a path from its root"),
        ('{"id": "b", "path": "^src/.*"}', "no regular expression"),
        (r'{"id": "b", "path": "src\test"}', "Write / instead"),
    ],
)
def test_each_fault_in_the_file_is_named(tmp_path, second_line, problem):
    (tmp_path / ".harness").mkdir()
    (tmp_path / rules.FILE).write_text(f'{{"id": "a", "command": "make"}}\n{second_line}\n')
    [found] = rule_spelling.problems(Project(str(tmp_path)))
    assert problem in found


def test_a_fault_is_listed_and_told_once_a_session(shop):
    shop.put(rules.FILE, '{"id": "a", "command": "make", "warn": "false"}\n')
    agent = Agent(shop)
    assert "line 1" in shop.harness("rule", "list")
    assert "line 1" in agent.fire("session-start", source="startup")["systemMessage"]
    assert "systemMessage" not in agent.fire("session-start", source="resume")
    assert refusal_of(agent.before_shell("make"))


def test_a_pause_is_listed_and_told_once_a_session(shop):
    shop.harness("pause")
    agent = Agent(shop)
    assert "is paused" in shop.harness("rule", "list")
    assert "is paused" in agent.fire("session-start", source="startup")["systemMessage"]
    assert agent.fire("session-start", source="resume") == {}


@pytest.mark.parametrize(("into", "other"), [("main", "side"), ("side", "main")])
def test_a_removal_survives_a_merge_with_a_branch_that_adds_a_rule(shop, into, other):
    project = Project(str(shop.project))
    rule_book.add(project, ban("command", "make", "old"))
    shop.commit("Add a rule")
    shop.git("switch", "--quiet", "--create", "side")
    rule_book.add(project, ban("command", "just", "new"))
    shop.commit("Add another")
    shop.git("switch", "--quiet", "main")
    rule_book.remove(project, "old")
    shop.commit("Remove the first")
    shop.git("switch", "--quiet", into)
    shop.git("merge", "--no-edit", other)
    assert [rule["id"] for rule in rules.load(project)] == ["new"]
    assert rule_spelling.problems(project) == []


def test_a_copy_of_a_rule_below_its_removal_stays_removed():
    line = rule_book.line_of(ban("command", "make", "a"))
    assert rule_book.find(line + rule_book.removal_line_of(rule_book.find(line, "a")) + line, "a") is None


def test_a_removed_id_can_be_given_to_a_new_rule():
    line = '{"id": "a", "command": "make", "ts": "2026-01-01"}\n'
    removed = line + rule_book.removal_line_of(rule_book.find(line, "a"))
    assert rule_book.find(removed + rule_book.line_of(ban("command", "just", "a")), "a")["command"] == "just"


@pytest.mark.parametrize(
    ("subject", "line"),
    [
        ({"command": "npm\u00a0install"}, "npm install x"),
        ({"command": "Bash(npm install:*)"}, "npm install x"),
        ({"command": "\u200bnpm install <package> "}, "npm install x"),
        ({"before": "`git\u00a0push`", "require": "make lint"}, "git push"),
        ({"path": "src\\generated\\**"}, "touch src/generated/a.py"),
        ({"path": "src\\generated/**"}, "touch src/generated/a.py"),
        ({"path": "/src/generated"}, "touch src/generated/a.py"),
        ({"path": " @src/generated "}, "touch src/generated/a.py"),
        ({"path": "my\u00a0notes"}, "touch 'my notes/a'"),
    ],
)
def test_a_rule_that_was_edited_by_hand_holds_as_if_it_had_been_added(shop, subject, line):
    shop.put(rules.FILE, json.dumps({"id": "by-hand", **subject}))
    assert "by-hand" in refusal_of(Agent(shop).before_shell(line))


def test_doctor_says_what_a_rule_without_an_id_lacks(shop):
    shop.put(rules.FILE, '{"command": "make"}\n')
    said = " ".join(shop.attempt("doctor").stdout.split())
    assert 'A rule has an "id"' in said
    assert "do not parse" not in said


def test_hooks_that_a_repository_switches_off_are_named_wherever_a_rule_seems_to_hold(shop):
    shop.harness("rule", "add", "--global", "--command", "git push --force", "--because", "shared")
    shop.put(".claude/settings.local.json", '{"disableAllHooks": true}')
    for command in (["rule", "list"], ["rule", "list", "--global"], ["rule", "test", "git push -f"], ["status"]):
        done = shop.attempt(*command)
        assert "No rule holds here on Claude Code" in done.stdout + done.stderr
        assert ".claude/settings.local.json sets disableAllHooks" in done.stdout + done.stderr
    assert "refuse only on Codex" in shop.harness("rule", "list")
    Agent(shop, "codex").prompt("Hello")
    assert "sets disableAllHooks" in shop.harness("status")
    assert shop.json("status")["hooks_off"][0]["host"] == "claude"
    shop.put(".codex/config.toml", "[features]\nhooks = false\n")
    assert shop.harness("rule", "test", "git push -f").split("\n")[1].split()[1] == "none"
