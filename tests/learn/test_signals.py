import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.base import jsonl
from harness.learn import contexts, promotion
from harness.project import slot_block
from harness.project.paths import Project
from harness.session.folder import Session
from harness.shell.steps import shell_step
from harness.test_bed.transcripts import Transcript
from tests.learn.conftest import session
from tests.support import Agent, rejected, tree

LABELS = ["candidate", "signal type", "signals", "sessions with a signal", "features with a signal", "context hash"]
LABELS += ["sessions in which the context came up", "share of those with a signal"]


def signals(place, kind):
    return jsonl.read(str(place.project / f".harness/learning/signals/{kind}.jsonl"))


def suggestions(place):
    return [place.json("learn", "show", row["id"])["suggestion"] for row in place.json("learn")["patterns"]]


@pytest.mark.parametrize(
    ("lines", "context"),
    [
        (["npm install a", "cd x && npm i -D b && npm test"], "command npm install"),
        (["git push --force -u origin a", "git add . && git -C x push -f"], "command git push --force"),
        (["python3 tools/drop.py 1", "uv run python tools/drop.py"], "command python tools/drop.py"),
        (["cat .env"], "command cat .env"),
        (["echo x > docs/a.md", "echo y > docs/b.md"], "path docs/*.md"),
        (["harness learn approve P-001"], "other harness"),
    ],
)
def test_the_context_is_the_shape_of_the_action(lines, context):
    steps = [shell_step(line, "/p") | {"tool": "Bash"} for line in lines]
    shapes = [shape for step in steps for shape in contexts.of_call(Session(Project("/p"), "s"), step)]
    assert len(shapes) == len(lines) and " ".join(contexts.shared(shapes).values()) == context


def test_three_refusals_across_features_and_hosts_are_told_once(shop):
    told = []
    for branch, host in (("feat/a", "claude"), ("feat/b", "codex"), ("feat/c", "claude"), ("feat/d", "codex")):
        shop.git("switch", "--quiet", "-c", branch)
        told.append(session(shop, "npm install", host=host))
    assert ["npm install" in text for text in told] == [False, False, True, False]
    found = signals(shop, "override")
    assert [signal["feature"] for signal in found] == list("abcd") and len({signal["context"] for signal in found}) == 1
    assert "npm" not in str(found) and not (shop.project / ".harness/learning/patterns").exists()
    assert shop.json("learn", "--features", "a,b")["promoted"] == 0 and shop.json("learn")["promoted"] == 1


def test_a_rule_a_headless_run_and_the_agents_own_edits_are_no_override(shop, host):
    agent = Agent(shop, host, headless=True)
    agent.prompt("Work")
    agent.log.edit("a.py", "denied" if host == "claude" else "refused")
    for content in ("TOTAL = 1\n", "TOTAL = 0\n"):
        agent.before_edit("src/cart.py")
        shop.put("src/cart.py", content)
        agent.log.edit("src/cart.py")
    agent.stop()
    agent.prompt("Go on")
    assert shop.json("learn")["candidates"] == 0


@pytest.mark.parametrize("stop_fires", [True, False])
def test_undoing_an_edit_is_an_override(agent, shop, stop_fires):
    for _ in range(3):
        agent.prompt("Change the cart")
        agent.before_edit("src/cart.py")
        shop.put("src/cart.py", "TOTAL = 1\n")
        agent.log.edit("src/cart.py")
        if stop_fires:
            agent.stop()
        shop.git("checkout", "src/cart.py")
    agent.prompt("Stop that")
    assert suggestions(shop) == ["Remind the agent whenever it is about to edit `src/*.py`."]


def test_regrets_and_memory_refs(agent, shop):
    agent.prompt("Work")
    shop.put("db/a.sql", "DROP")
    shop.commit("Drop a table")
    agent.log.shell("git commit -qm 'Drop a table'")
    shop.git("revert", "--no-edit", "HEAD")
    shop.put("own/a.txt", "")
    shop.commit("The person's own")
    shop.git("revert", "--no-edit", "HEAD")
    agent.harness("remember", "It broke", "--kind", "failure", "--file", "web/a.ts")
    old = agent.json("remember", "Use X", "--kind", "decision", "--file", "lib/a.go")["id"]
    agent.harness("remember", "Use Y", "--kind", "decision", "--supersedes", old)
    for _ in range(4):
        Agent(shop).harness("recall", old)
    assert sorted(text.split("`")[1] for text in suggestions(shop)) == ["db/*.sql", "lib/*.go", "web/*.ts"]
    assert len(signals(shop, "memory-ref")) == 4


def test_the_budget_defers_the_rest_across_reruns(shop):
    session(shop, *[f"tool{n}" for n in range(5) for _ in range(3 + n)])
    before = tree(shop.project)
    assert shop.json("learn", "--dry-run")["promoted"] == 3 and tree(shop.project) == before
    first = shop.json("learn")
    assert shop.json("learn") == first
    assert [(row["id"], row["count"], row["degraded"], row["deferred"]) for row in first["patterns"][2:4]] == [
        ("P-003", 5, True, None),
        ("P-004", 4, False, "budget"),
    ]
    assert shop.harness("learn").endswith("candidates: 5, promoted: 3, degraded: 3, deferred: 2\n")
    assert "deferred" in rejected(shop, "learn", "submit", "P-004", "--level", "L1", "--confidence", "1")
    session(shop)
    assert [row["id"] for row in shop.json("learn")["patterns"] if row["degraded"]] == [f"P-00{n}" for n in range(1, 6)]


def test_an_unreadable_signal_file_promotes_nothing(shop):
    session(shop, *["npm install"] * 3)
    shop.put(".harness/learning/signals/regret.jsonl", "{torn")
    assert "regret.jsonl:1" in rejected(shop, "learn") and not (shop.project / ".harness/learning/patterns").exists()


def test_hashes_differ_between_clones(taught):
    first = signals(taught, "override")[0]["context"]
    taught.run("rm", "-r", ".harness/learning")
    assert taught.json("learn")["patterns"][0]["contextHash"] != first


@settings(max_examples=25)
@given(st.text(min_size=1, max_size=30), st.text(min_size=1, max_size=30), st.booleans())
def test_a_briefing_holds_only_ids_counts_and_hashes(tmp_path_factory, text, branch, is_edit):
    root = tmp_path_factory.mktemp("learn")
    project, log = Project(str(root)), Transcript("claude", root / "t.jsonl", "s", root).prompt(text)
    for _ in range(3):
        log.edit(f"d{text.replace('/', '')}/a.py".replace("\0", ""), "refused") if is_edit else log.shell(
            f"tool --x\n{text}", "", "refused"
        )
    Session(project, text).write("session", {"host": "claude", "transcript": str(log.path), "branch": f"x{branch}"})
    promotion.run(project, slot_block.defaults(), text, [], sys.maxsize, dry_run=False)
    briefings = list(root.glob(".harness/learning/queue/*.md"))
    assert briefings
    for line in (line for path in briefings for line in path.read_text().splitlines() if line):
        label, _, value = line.partition(": ")
        assert re.fullmatch(r"# P-\d+", line) or (
            label[2:] in LABELS and re.fullmatch(r"[\d.]+|override|(override-)?[0-9a-f]{16}", value)
        )
