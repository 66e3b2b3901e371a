"""Each part that the slot `disable` names works while it is on, and writes and says nothing while it is off."""

import json

import pytest

from harness.project import slot_block
from tests.support import Agent, context_of, init_in_process, manifest_lines, plant, refusal_of, stored_rows

BAN = "anti_flag_rules=[{pattern='print', why='use the logger'}]"
BUDGET = 100_000
NEARLY_FULL = 97_000


def install(place, *off):
    slots = (f"disable={json.dumps(off)}", f"context_budget={BUDGET}", BAN)
    init_in_process(place, *(word for slot in slots for word in ("--set", slot)))


def written(place, pattern):
    """Return the text of all files in `.harness/` that match."""
    paths = (place.project / ".harness").glob(pattern)
    return "".join(path.read_text() for path in paths if path.is_file() and not path.name.startswith("."))


def work(agent, tokens=1000):
    """Play a turn that edits a file, and return Stop's reply."""
    agent.prompt("Fix the VAT of the cart")
    agent.before_edit("src/cart.py")
    agent.log.edit("src/cart.py").shell("pytest")
    return agent.stop(tokens=tokens)


def import_a_session(agent):
    agent.log.prompt("Fix the VAT of the cart").edit("src/cart.py").shell("pytest").reply("Done.")
    agent.place.harness("import", str(agent.log.path))


def undo_an_edit(agent):
    agent.prompt("Fix the VAT of the cart")
    agent.before_edit("src/cart.py")
    agent.place.put("src/cart.py", "TOTAL = 1\n")
    agent.log.edit("src/cart.py")
    agent.stop()
    agent.place.git("checkout", "src/cart.py")
    agent.prompt("Try another way")


def refuse_three_times(agent):
    agent.prompt("Add a library")
    for _ in range(3):
        agent.log.shell("npm install", "", "refused")
    return agent.stop()


def snapshots(place):
    return written(place, "memory/sessions/*/*.jsonl")


def audit_log(place):
    return "".join(map(json.dumps, stored_rows(place, "steps")))


def learnt(place):
    return written(place, "learning/**/*") or stored_rows(place, "signals")


def scratchpads(place):
    return written(place, "state/**/scratchpad.md")


ROUTES = []


def route(part):
    """Register a way in which `part` shows itself. The function returns what was written or said."""

    def register(function):
        ROUTES.append((part, function))
        return function

    return register


@route("scratchpad")
def scratchpad_is_written_by_the_hooks(agent):
    work(agent)
    agent.fire("pre-compact")
    agent.fire("session-end")
    return scratchpads(agent.place)


@route("scratchpad")
def scratchpad_is_told_after_compaction(agent):
    work(agent)
    return "Current objective" in agent.start("compact")


@route("scratchpad")
def scratchpad_is_told_to_the_next_session(agent):
    work(agent)
    return "Current objective" in Agent(agent.place, agent.host).start()


@route("scratchpad")
def scratchpad_rewrite_is_enforced(agent):
    init_in_process(agent.place, "--set", "scratchpad_mode=enforce")
    return work(agent)


@route("manifest")
def manifest_is_told_at_the_start(agent):
    plant(agent.place, "decision", "Use cents")
    return manifest_lines(agent.start())


@route("manifest")
def manifest_gives_the_resume_point(agent):
    plant(agent.place, "session-snapshot", "Totals", next_intent="Add the lock", branch="main", source="handoff")
    return "Add the lock" in agent.start()


@route("snapshots")
def snapshot_before_compaction(agent):
    work(agent)
    agent.fire("pre-compact")
    return snapshots(agent.place)


@route("snapshots")
def snapshot_at_the_end(agent):
    work(agent)
    agent.fire("session-end")
    return snapshots(agent.place)


@route("snapshots")
def snapshot_with_the_last_menu(agent):
    work(agent, NEARLY_FULL)
    return snapshots(agent.place)


@route("snapshots")
def snapshot_with_the_last_advisory(agent):
    agent.prompt("Fix the VAT of the cart")
    agent.log.edit("src/cart.py").reply("Testing.", NEARLY_FULL)
    agent.before_shell("pytest")
    return snapshots(agent.place)


@route("snapshots")
def snapshot_by_import(agent):
    import_a_session(agent)
    return snapshots(agent.place)


@route("budget")
def budget_menu_and_its_snapshot(agent):
    return work(agent, NEARLY_FULL) or snapshots(agent.place)


@route("budget")
def budget_advisory_with_a_prompt(agent):
    agent.log.reply("Done.", NEARLY_FULL)
    return agent.prompt("Go on")


@route("budget")
def budget_advisory_before_a_call(agent):
    agent.log.reply("Testing.", NEARLY_FULL)
    return agent.before_shell("pytest")


@route("hints")
def hint_for_a_prompt(agent):
    plant(agent.place, "failure", "Stripe webhooks retry and double the charge")
    return agent.prompt("Why do the Stripe webhooks double the charge?")


@route("hints")
def hint_for_an_edit(agent):
    plant(agent.place, "decision", "Use cents", files=["src/**"])
    return context_of(agent.before_edit("src/cart.py"))


@route("audit")
def audit_of_a_request(agent):
    agent.before_shell("ls")
    return audit_log(agent.place)


@route("audit")
def audit_of_a_turn(agent):
    work(agent)
    return audit_log(agent.place)


@route("audit")
def audit_of_a_session_without_a_transcript(agent):
    agent.fire("user-prompt-submit", prompt="Fix the VAT", transcript_path=None)
    agent.fire("pre-tool-use", transcript_path=None, **agent.edit_call("src/cart.py"))
    agent.fire("stop", last_assistant_message="Done.", transcript_path=None)
    return audit_log(agent.place)


@route("audit")
def audit_by_import(agent):
    import_a_session(agent)
    return audit_log(agent.place)


@route("audit")
def audit_of_an_undo(agent):
    undo_an_edit(agent)
    return '"undo"' in audit_log(agent.place)


@route("gate")
def gate_in_gits_hook(agent):
    agent.place.put("src/a.py", "print(1)\n")
    agent.place.git("add", "src")
    return agent.place.run("git", "commit", "--quiet", "--message", "Print").stderr


@route("gate")
def gate_as_a_command(agent):
    agent.place.put("src/a.py", "print(1)\n")
    agent.place.git("add", "src")
    return agent.place.attempt("gate").returncode


@route("gate")
def gate_cannot_be_skipped(agent):
    return agent.before_shell("git commit --no-verify -m x")


@route("rules")
def rule_refuses_a_command(agent):
    agent.place.harness("rule", "add", "--command", "npm install", "--because", "we use pnpm")
    return refusal_of(agent.before_shell("npm install")) or stored_rows(agent.place, "rule_hits")


@route("rules")
def rule_warns_of_a_path(agent):
    agent.place.harness("rule", "add", "--path", "src/**", "--because", "generated", "--warn")
    return agent.before_edit("src/cart.py")


@route("learn")
def learning_from_refusals(agent):
    return refuse_three_times(agent) or learnt(agent.place)


@route("learn")
def learning_from_an_undo(agent):
    undo_an_edit(agent)
    return learnt(agent.place) or '"undo"' in audit_log(agent.place)


@route("learn")
def learning_from_a_failure_note(agent):
    agent.harness("remember", "Floats lost money", "--kind", "failure", "--file", "src/cart.py")
    agent.harness("recall", plant(agent.place, "decision", "Use cents"))
    return learnt(agent.place)


@route("history")
def passages_of_a_turn(agent):
    work(agent)
    agent.fire("session-end")
    return stored_rows(agent.place, "parts")


each_route = pytest.mark.parametrize(("part", "effect"), ROUTES, ids=[effect.__name__ for _, effect in ROUTES])


@each_route
def test_a_part_that_is_on_has_its_effect(bare, part, effect):
    install(bare)
    assert effect(Agent(bare))


@each_route
def test_a_part_that_is_off_writes_and_says_nothing(bare, part, effect):
    install(bare, part)
    assert not effect(Agent(bare))


def test_every_part_has_a_route_here():
    parts = slot_block.schema()["properties"]["disable"]["items"]["enum"]
    assert {part for part, _ in ROUTES} == set(parts)


def test_a_handoff_is_saved_with_snapshots_off_because_it_was_asked_for(bare):
    install(bare, "snapshots")
    Agent(bare).harness("handoff", "--focus", "Totals", "--next", "Add the lock")
    assert "Add the lock" in snapshots(bare)


def test_the_last_menu_still_shows_with_snapshots_off(bare):
    install(bare, "snapshots")
    assert "97%" in work(Agent(bare), NEARLY_FULL)["systemMessage"]


def test_the_scratchpad_is_kept_with_the_audit_log_off(bare):
    install(bare, "audit")
    agent = Agent(bare)
    work(agent)
    assert "Fix the VAT of the cart" in agent.pad


def test_with_every_part_off_a_session_is_told_nothing(bare, host):
    install(bare, *{part for part, _ in ROUTES})
    plant(bare, "decision", "Fix VAT in cents", files=["src/**"])
    agent = Agent(bare, host)
    assert agent.start() == ""
    assert work(agent, NEARLY_FULL) == {}
