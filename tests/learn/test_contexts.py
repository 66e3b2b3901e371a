import pytest

from harness.base import steps
from harness.learn import contexts, signals
from harness.project import Project
from harness.session import Session
from harness.shell.steps import shell_step

PROJECT = Project("/p")


def shapes_of(call):
    return contexts.of_call(Session(PROJECT, "s"), call)


def signal(context, session, ts="1", feature=None):
    return {"id": "", "type": "override", "context": context, "session": session, "ts": ts, "feature": feature}


@pytest.mark.parametrize(
    ("lines", "kind", "subject"),
    [
        (["npm install a", "cd x && npm i -D b && npm test"], "command", "npm install"),
        (["git push --force -u origin a", "git add . && git -C x push -f"], "command", "git push --force"),
        (["python3 tools/drop.py 1", "uv run python tools/drop.py"], "command", "python tools/drop.py"),
        (["npm run db:reset"], "command", "npm run db:reset"),
        (["go test -race -count=1 ./a", "go test -v -race ./b"], "command", "go test -race"),
        (["mise run deploy"], "command", "mise run deploy"),
        (["npm test"], "command", "npm test"),
        (["cat .env"], "command", "cat .env"),
        (["echo x > docs/a.md", "echo y > docs/b.md"], "path", "docs/*.md"),
        (["harness learn approve P-001"], "other", "harness"),
        (["python /opt/drop.py"], "other", "python"),
    ],
)
def test_the_context_is_the_shape_of_the_action(lines, kind, subject):
    shapes = [shape for line in lines for shape in shapes_of(shell_step(line, "/p"))]
    assert len(shapes) == len(lines)
    assert contexts.shared(shapes) == {"kind": kind, "subject": subject}


@pytest.mark.parametrize(("tool", "kind"), [("mcp__db__drop", "tool"), ("WebFetch", "other")])
def test_of_other_tools_only_a_servers_suits_a_rule(tool, kind):
    assert shapes_of({**steps.call(tool), "mcp": kind == "tool"}) == [{"kind": kind, "subject": tool}]


@pytest.mark.parametrize(
    ("path", "patterns"),
    [("/p/a.py", ["./*.py"]), ("ops/Makefile", ["ops/Makefile"]), ("src/**", ["src/**"]), ("/elsewhere/a.py", [])],
)
def test_a_file_stands_for_its_folder_and_extension(path, patterns):
    assert [shape["subject"] for shape in contexts.of_files(PROJECT, [path])] == patterns


@pytest.mark.parametrize(
    ("kind", "subject", "call", "occurs"),
    [
        ("command", "pip install", shell_step("python -m pip install x", "/p"), True),
        ("command", "pip install", shell_step("echo pip install", "/p"), False),
        ("path", "docs/*.md", shell_step("echo x > docs/a.md", "/p"), True),
        ("path", "docs/*.md", shell_step("cat docs/a.md", "/p"), False),
        ("tool", "mcp__db__drop", steps.call("mcp__db__drop"), True),
        ("tool", "mcp__db__drop", steps.call("mcp__db__read"), False),
    ],
)
def test_a_context_occurs_where_its_rule_would_fire(kind, subject, call, occurs):
    assert contexts.occurs_in(Session(PROJECT, "s"), {"kind": kind, "subject": subject}, call) is occurs


def test_candidates_rank_by_count_then_weight_then_age():
    frequent = [signal("frequent", "busy"), signal("frequent", "busy")]
    single = [signal("late", "busy", "3"), signal("soon", "busy", "2"), signal("alone", "quiet", "4")]
    ranked = signals.ranked(single + frequent)
    assert [candidate.hash for candidate in ranked] == ["frequent", "alone", "soon", "late"]


def test_a_candidate_belongs_to_the_feature_with_most_of_its_signals():
    [candidate] = signals.ranked([signal("c", "s", feature=name) for name in ("cart", "pay", "pay")])
    assert candidate.feature == "pay"
