import json
from pathlib import Path

import pytest

from harness.test_bed import server
from harness.test_bed.script import structured
from tests.support import Agent, rejected


def skill(place, name, description, saved=str):
    return place.put(
        f".claude/skills/{name}/SKILL.md", saved(f"---\nname: {name}\ndescription: {description}\n---\n\nBody.\n")
    )


def cases(place, *rows):
    place.put(".harness/evals/routing.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def test_our_own_skills_route(shop):
    report = shop.harness("skills", "eval", str(Path(__file__).parents[1] / "data/routing.jsonl"), "--strict")
    assert "core: 11 / 11" in report and "hard: 2 / 2" in report


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: "\n" + text.rstrip()]
)
def test_core_gates_and_hard_gates_only_when_strict(shop, saved):
    skill(shop, "deploy", ">\n  Ship a release\n  to production", saved)
    good, bad = (
        {"prompt": "ship to production", "expect": "deploy"},
        {"prompt": "remember this", "expect": "deploy", "why": "THE-WHY"},
    )
    cases(shop, good, bad | {"tier": "hard"})
    report = shop.harness("skills", "eval")
    assert "THE-WHY" in report and "the winner is remember" in report
    rejected(shop, "skills", "eval", "--strict")
    cases(shop, good, bad)
    rejected(shop, "skills", "eval")


def test_structural_problems(shop):
    for name, description in (("one", "Same"), ("two", "same"), ("Bad_Name", "x"), ("blank", ""), ("colon", "a: b: [")):
        skill(shop, name, description)
    cases(shop, {"prompt": "x", "expect": "ghost"})
    problems = "\n".join(json.loads(shop.attempt("skills", "eval", "--json").stdout)["problems"])
    assert all(
        text in problems
        for text in ("same description", "lower-case", "no description", "does not parse", ":1: no skill")
    )
    shop.put(".harness/evals/routing.jsonl", "\n{oops\n")
    assert "routing.jsonl:2" in rejected(shop, "skills", "eval")


def test_a_real_cli_judges_both_tiers(stage):
    driver, place = stage.install(f"auditor_model={stage.host}"), stage.scratch
    cases(place, {"prompt": "Audit this", "expect": "review"}, {"prompt": "Subtle", "expect": "learn", "tier": "hard"})
    for minimum, code in (("93", 1), ("50", 0)):
        reply = structured({"choices": [{"case": 1, "skill": "review"}, {"case": 2, "skill": "none"}]})
        with server.playing(driver, [reply]) as (address, run):
            done = place.attempt("skills", "eval", "--llm", "--llm-min", minimum, **driver.variables(address))
        assert done.returncode == code and "50.0%" in done.stdout and '2. "Subtle"' in run.seen(0)


def test_report_and_harvest(agent, shop):
    for name in ("tdd", "debug"):
        skill(shop, name, f"About {name}")
        shop.put(f".claude/skills/{name}/tips.md", "")
    agent.prompt("The cart crashes")
    agent.log.shell("cat .claude/skills/tdd/SKILL.md").shell("cd .claude/skills/debug; cat SKILL.md tips.md")
    report = shop.json("skills", "report")
    assert "handoff" in report["never_loaded"] and "tdd" not in report["never_loaded"]
    assert report["misroutes"] == [
        {"session": agent.id, "prompt": "The cart crashes", "first": "tdd", "then": ["debug"]}
    ]
    assert report["docs_unopened"] == [{"session": agent.id, "skill": "tdd"}]
    path = shop.project / ".harness/evals/routing.jsonl"
    assert "1 proposed, 0 written" in shop.harness("skills", "harvest") and not path.exists()
    for _ in range(2):
        shop.harness("skills", "harvest", "--yes")
    case = json.loads(path.read_text())
    assert (case["expect"], case["tier"]) == ("debug", "hard") and agent.id in case["why"]


def test_instrument_adds_one_section_and_then_updates_it(shop):
    path = skill(
        shop, "tdd", "Tests", lambda text: (text + "```\n## Logging\nharness log\n```\n").replace("\n", "\r\n")
    )
    original = path.read_bytes()
    shop.harness("skills", "instrument", "tdd", "--phases", "red,green")
    path.write_bytes(path.read_bytes() + b"\r\n## After\r\n")
    shop.harness("skills", "instrument", str(path), "--phases", "red,green,refactor")
    added = path.read_bytes().removeprefix(original)
    assert (
        added.count(b"## Logging") == 1 and b"red, green, refactor" in added and added.endswith(b"\r\n\r\n## After\r\n")
    )
    assert "no skill ghost" in rejected(shop, "skills", "instrument", "ghost", "--phases", "a")


def test_an_agent_session_logs_under_its_own_id(shop):
    assert "harness log recall --phase fetch" in (shop.project / ".agents/skills/recall/SKILL.md").read_text()
    Agent(shop).harness("log", "recall", "--phase", "fetch", "--status", "pass")
    assert shop.json("pass-rate", "recall")["pass"] == 1
