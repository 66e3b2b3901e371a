import json

import pytest

from harness.guard import command_match, commit_check
from harness.project.paths import Project
from harness.shell.line import commands_of
from harness.test_bed import scratch
from tests.support import configure, context_of, refusal_of, rejected

BAN = "anti_flag_rules=[{pattern='BANNED', why='no'}]"


@pytest.fixture(scope="module")
def judge():
    with scratch.fresh() as place:
        configure(place, BAN)
        place.put(".husky/pre-commit", "")
        place.git("init", "--quiet", "../other")
        project, slots = Project(str(place.project)), place.json("slots")
        yield lambda line: commit_check.judge(project, slots, commands_of(line, project.root))[0]


@pytest.mark.parametrize(
    "line",
    [
        "git commit --no-verify -m x",
        "git commit -anm x",
        "git commit -m x --no-verif",
        "git -C src commit -n",
        "git -c user.name=x commit -n",
        "/usr/bin/git commit -n",
        "sh -c 'git commit -n'",
        "A=1 env B=2 git commit -n",
        "(cd src && git commit -n)",
        "git add -A\ngit commit -n -m x",
        "git commit -m \"$(cat <<'EOF'\nIt's done (at last)\nEOF\n)\" --no-verify",
        "git commit -n -F - <<EOF\nx\nEOF",
        "git -c core.hooksPath=/dev/null commit -m x",
        "git config core.hookspath x && git commit -m x",
        "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x; git commit -m x",
        "HUSKY=0 git commit -m x",
        "uv run git commit -n",
        "pushd ../other; popd; git commit -n",
        "function f { git commit -n; }; f",
    ],
)
def test_a_commit_that_skips_the_gate_is_refused(judge, line):
    assert "would skip this project's commit checks" in judge(line)


@pytest.mark.parametrize(
    "line",
    [
        "git commit -m x",
        "echo git commit -n",
        "git log --grep commit -n 3",
        'git commit -m "-n"',
        "git commit -mn -uno -- -n",
        "cat > notes <<EOF\ngit commit --no-verify\nEOF",
        "git commit -m \"$(cat <<'EOF'\nNever git commit -n\nEOF\n)\"",
        'M="about core.hooksPath"; git commit -m "$M"',
        "git -C ../other commit -n",
    ],
)
def test_other_lines_are_left_alone(judge, line):
    assert judge(line) == ""


def test_only_with_a_check_on_and_with_a_warning_when_the_git_hook_is_missing(agent, shop):
    assert agent.before_shell("git commit -n") == {}
    configure(shop, BAN)
    assert refusal_of(agent.before_shell("git commit -n")) and agent.before_shell("git commit") == {}
    (shop.project / ".git/hooks/pre-commit").unlink()
    assert "lacks the git hook" in context_of(agent.before_shell("git commit"))


@pytest.mark.parametrize(
    ("rule", "met", "unmet"),
    [
        ("npm install", "cd a && CI=1 npm --prefix x i -D left-pad", "npm --silent run install; npm install --help"),
        ("npm install", "bash -c 'npm install'", "echo npm install; pnpm install"),
        ("git push --force", "git -C x push origin main -f", "git push --force-with-lease"),
        ("rm -rf", "xargs rm -f -r", "rm -r x"),
        ("pip install", "python3.12 -m pip install x", "pip list"),
        ("sudo", "sudo ls", "ls sudo"),
        ("sudo rm", "sudo rm x", "rm x; sudo ls"),
    ],
)
def test_command_rules(rule, met, unmet):
    assert command_match.named_by([rule], commands_of(met, "/")) == [rule]
    assert command_match.named_by([rule], commands_of(unmet, "/")) == []


def test_a_path_rule_stops_every_way_of_writing_but_no_read(agent, shop):
    shop.harness("rule", "add", "--path", "src/gen/**", "--because", "run the generator")
    shop.git("worktree", "add", "--quiet", ".claude/worktrees/w")
    (shop.project / "link").symlink_to("src/gen")
    for path in ("src/gen/a.py", "link/a.py", ".claude/worktrees/w/src/gen/a.py"):
        assert "run the generator" in refusal_of(agent.before_edit(path, agent_id="child"))
    shop.put("src/gen/a.py", "")
    for line in ("rm -rf src/*", "rm -rf .", "rm src/{gen,x}/a.py", "cp -rt src/gen a", "find src/gen -delete"):
        assert refusal_of(agent.before_shell(line)), line
    assert agent.before_shell("cp Makefile src; mv tmp/new src; rm src/*.py; cp src/gen/a.py backup") == {}
    for line in ("cd src; echo x > gen/a", "sed -i s/a/b/ src/gen/a", "cp a.py src/gen/", "rm -r src/gen", "mv src x"):
        assert refusal_of(agent.before_shell(line)), line
    assert agent.before_shell("cat src/gen/a > b; cp src/gen/a.py src/") == agent.before_edit("src/general.py") == {}


def test_rules_are_committed_counted_and_removed(agent, shop):
    strict = shop.json("rule", "add", "--command", "npm install", "--because", "we use pnpm")["id"]
    shop.harness("rule", "add", "--command", "make", "--because", "it is slow", "--warn")
    assert shop.git("status", "--porcelain") == "?? .harness/rules.jsonl\n"
    with (shop.project / ".harness/rules.jsonl").open("a") as file:
        file.write(json.dumps({"id": "bad", "command": "npm", "path": 5}) + "\n")
    for _ in range(2):
        assert "we use pnpm" in refusal_of(agent.before_shell("npm install > log", "same-call"))
    reminder = agent.before_shell("make")
    assert "it is slow" in context_of(reminder) and "permissionDecision" not in reminder["hookSpecificOutput"]
    assert [rule["fired"] for rule in shop.json("rule", "list")] == [1, 1]
    assert [(call["decision"], call["outcome"]) for call in shop.json("audit")] == [("deny", "denied"), ("warn", None)]
    shop.harness("rule", "remove", strict)
    assert agent.before_shell("npm install") == {} and "No rule" in rejected(shop, "rule", "remove", strict)
    assert "one command" in rejected(shop, "rule", "add", "--command", "a | b", "--because", "x", code=2)


def test_weakening_a_guard_is_put_to_the_user_however_it_is_spelt(agent):
    reply = agent.before_shell("cd src && python -m harness learn --json --unlearn=P-001")["hookSpecificOutput"]
    assert reply["permissionDecision"] == {"claude": "ask", "codex": "deny"}[agent.host]
    assert not refusal_of(agent.before_shell("/x/harness pause")) and agent.before_shell("harness recall pause") == {}


def test_a_worktree_has_its_own_rules(shop):
    shop.harness("rule", "add", "--command", "make", "--because", "main's")
    side = shop.worktree("side")
    shop.harness("rule", "add", "--command", "just", "--because", "the side's", cwd=side)
    assert [[rule["command"] for rule in shop.json("rule", "list", cwd=at)] for at in (None, side)] == [
        ["make"],
        ["just"],
    ]
