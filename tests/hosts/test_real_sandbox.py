"""Our commands inside the real Codex's sandbox, with a model that calls its tools directly."""

import re

import pytest

from harness.test_bed.driver import Setup
from harness.test_bed.script import say, shell
from tests.store import harm
from tests.support import Agent, record_file

DIRECT = Setup("a model that calls its tools directly", 244_800, model="gpt-5.5")
READ_ONLY = Setup("a read-only sandbox", DIRECT.point, DIRECT.model, {"sandbox_mode": "read-only"})


@pytest.fixture
def host():
    return "codex"


def seen_after(codex, commands, **options):
    script = [shell(f"{codex.harness} {command}") for command in commands]
    return codex.run("Work", [*script, say("Done.")], **options).seen()


def test_a_note_can_be_fetched_under_a_read_only_sandbox(stage):
    codex = stage.install()
    note = stage.plant("observation", "A note", details="THE-BODY")
    assert "THE-BODY" in seen_after(codex, [f"recall {note}"], setup=READ_ONLY)


def test_the_model_is_told_why_a_read_only_sandbox_saves_nothing(stage):
    seen = seen_after(stage.install(), ["remember 'Kept'"], setup=READ_ONLY)
    assert "Not saved. Read-only file system" in seen


@pytest.mark.parametrize("after_a_kill", [False, True], ids=["at rest", "after a killed hook"])
@pytest.mark.parametrize("setup", [DIRECT, READ_ONLY], ids=["workspace", "read-only"])
def test_the_record_serves_a_sandbox(stage, setup, after_a_kill):
    codex = stage.install()
    place = stage.scratch
    note = stage.plant("observation", "A note", details="THE-BODY")
    earlier = Agent(place, "codex")
    earlier.prompt("Why do the zebra invoices fail?")
    earlier.harness("scratchpad", "--context", "The ledger is in Lisbon")
    earlier.stop("They round twice.")
    if after_a_kill:  # before each command, so that no other hook has rolled the write back
        place.prefix_launcher(f'[ "$2" = pre-tool-use ] && exec {harm.DYING_HOOK} "$@"')
    commands = [
        "search zebra",
        f"show {earlier.id}",
        f"recall {note}",
        f"scratchpad --session {earlier.id}",
        "scratchpad --next 'Round once'",
        "handoff --focus 'The invoices' --next 'Round once' --problem 'No VAT'",
    ]
    journal = f"$(od -An -tx1 -N2 '{record_file(place)}-journal' 2>/dev/null | tr -d ' ')"
    script = [shell(f'{codex.harness} {command}; echo "end:$?:{journal}."') for command in commands]
    outputs = re.split(r"end:(\d):(\w*)\.", codex.run("Work", [*script, say("Done.")], setup=setup).seen())
    searched, shown, recalled, pad, *saved = outputs[-19:-1:3]
    assert set(outputs[-17::3]) == {"d9d5" if after_a_kill else ""}
    assert "They round twice" in searched.rpartition("search zebra")[2]
    assert "They round twice" in shown
    assert "THE-BODY" in recalled
    assert "The ledger is in Lisbon" in pad
    if setup is READ_ONLY:
        assert "".join(outputs[-18::3]) == "000011"
        assert all("Not saved" in output and "ask to run this command outside it" in output for output in saved)
    else:
        assert "".join(outputs[-18::3]) == "000000"
        assert "Round once" in place.harness("scratchpad")
        assert "The invoices" in place.harness("recall")


def test_the_cap_on_fetches_holds_in_a_worktree(stage):
    codex = stage.install()
    notes = [stage.plant("observation", "A note", details=f"BODY-{number}") for number in range(4)]
    seen = seen_after(codex, [f"recall {note}" for note in notes], setup=DIRECT, cwd=stage.scratch.worktree("side"))
    assert "BODY-2" in seen
    assert "BODY-3" not in seen


def test_what_is_saved_in_a_worktree_reaches_the_checkout(stage):
    codex = stage.install()
    place = stage.scratch
    saving = [
        "remember 'From the side' --kind decision",
        "scratchpad --next 'Side step'",
        "log a --phase b --status pass",
    ]
    side = place.worktree("side")
    seen_after(codex, saving, setup=DIRECT, cwd=side)
    assert "From the side" in place.harness("recall")
    assert "Side step" in place.harness("scratchpad", cwd=side)
    assert place.json("pass-rate", "a")["pass"] == 1


def test_a_session_in_a_subfolder_saves_and_leaves_nothing_there(stage):
    codex = stage.install()
    place = stage.scratch
    saving = [
        "remember 'From below' --kind decision",
        "handoff --focus 'The cart' --next 'Step below'",
        "rule add --command 'npm install' --because 'we use pnpm'",
        "log a --phase b --status pass",
    ]
    seen = seen_after(codex, saving, setup=DIRECT, cwd=place.project / "src")
    assert "Not saved" not in seen
    assert "From below" in (place.project / ".harness/memory/decisions.jsonl").read_text()
    assert "Step below" in place.harness("scratchpad")
    assert "we use pnpm" in place.harness("rule", "list")
    assert place.json("pass-rate", "a")["pass"] == 1
    assert [path.name for path in (place.project / "src").iterdir()] == ["cart.py"]
