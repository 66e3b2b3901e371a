"""The cases about memory. Each is judged by what reached the model."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.test_bed.driver import Driver
from harness.test_bed.script import Run, expect, say, shell, write
from harness.test_bed.server import SUMMARY
from harness.test_bed.stage import Stage

_PAD_HEADING = "# Scratchpad of this session"
_PROBLEM = "Two tabs both succeed"


def scratchpad(stage: Stage) -> None:
    """The scratchpad writes itself, reaches the next session, and is each session's own."""
    host = stage.install('scratchpad_mode="enforce"')
    _leave_work_unfinished(host)
    host.run("What is the capital of Peru?", [say("Lima.")])  # changes nothing, so it must not become the newest
    seen = host.run("Where were we?", [say("At the rate.")]).seen()
    for text in ("Add the VAT rate to the cart", "src/vat.py", "Still failing: `python3 missing_test.py`"):
        expect(text in seen, f"the next session was not told {text!r}")

    with ThreadPoolExecutor() as pool:
        alpha = pool.submit(_build_module, host, "alpha")
        omega = pool.submit(_build_module, host, "omega")
    _expect_own_scratchpad(host, alpha.result(), own="alpha", other="omega")
    _expect_own_scratchpad(host, omega.result(), own="omega", other="alpha")


def _leave_work_unfinished(host: Driver) -> None:
    script = [
        write(host.scratch.project / "src/vat.py", "RATE = 20"),
        shell("python3 missing_test.py"),
        say("The rate is in place."),
        say("Carried on."),
    ]
    run = host.run(["Add the VAT rate to the cart", "yes, continue"], script, unrestricted=True)
    expect(run.answers == ["The rate is in place.", "Carried on."], f"the headless answers became {run.answers}")
    expect(len(run.requests) == len(script), "a hook caused an extra model request")


def _build_module(host: Driver, name: str) -> Run:
    script = [write(host.scratch.project / f"src/{name}.py", "DONE = 1"), shell("sleep 1"), say(f"Built {name}.")]
    return host.run(f"Build the {name} module", script, unrestricted=True)


def _expect_own_scratchpad(host: Driver, earlier: Run, own: str, other: str) -> None:
    seen = host.run("continue", [say("Going on.")], resume=earlier.session).seen()
    _, _, from_pad = seen.rpartition(_PAD_HEADING)
    pad, _, _ = from_pad.partition("\n\n")
    expect(f"Build the {own} module" in pad, "a resumed session did not get its own objective")
    expect(f"src/{own}.py" in pad, "a resumed session was not told of its own file")
    expect(other not in pad, "two parallel sessions mixed their scratchpads")


def recall(stage: Stage) -> None:
    """The model gets headlines, and may fetch three bodies beside the one that the user asks for."""
    host = stage.install()
    ids = [stage.plant("observation", f"Headline number {n}", details=f"BODY-{n}") for n in range(5)]
    fetches = [shell(f"{host.harness} recall {entry_id}") for entry_id in ids]
    prompts = [f"{host.facts.SKILL_PREFIX}recall {ids[0]}", "Look at the other notes"]
    run = host.run(prompts, [fetches[0], say("Found."), *fetches[1:], say("Done.")])
    for entry_id in ids:
        expect(f"[{entry_id}] feature=none kind=observation" in run.seen(0), "a manifest line is missing")
    expect("BODY-" not in run.seen(0), "a body was injected")
    expect("Fetch only what answers the question" in run.seen(0), "the typed skill did not load")
    expect("BODY-0" in run.seen(1), "the skill's fetch did not reach the model")
    for number in (1, 2, 3):
        expect(f"BODY-{number}" in run.seen(), "one of the three allowed fetches failed")
    expect("BODY-4" not in run.seen(), "the fourth fetch was not refused")
    expect("has used its 3 fetches" in run.seen(), "the model was not told why the fourth fetch was refused")


def archive(stage: Stage) -> None:
    """Old notes leave the manifest, decisions stay, and one deep search finds what left."""
    host = stage.install()
    old = stage.plant("failure", "Magic links broke in mail previews", days_old=31)
    older = stage.plant("observation", "The nightly import takes twelve minutes", days_old=70)
    decision = stage.plant("decision", "Prices are integer cents", days_old=365)
    script = [
        shell(f"{host.harness} recall --deep 'why did magic links break?'"),
        shell(f"{host.harness} recall --deep 'nightly import'"),
        say("Done."),
    ]
    run = host.run("Tell me some history", script)
    expect(old not in run.seen(0), "a 31-day-old note is in the manifest")
    expect(f"[{decision}]" in run.seen(0), "a year-old decision is not in the manifest")
    archived = "".join(path.read_text() for path in stage.scratch.project.glob(".harness/memory/sessions/archive/*"))
    expect(old in archived, "the note was not moved to the archive")
    expect(f"[{old}]" in run.seen(1), "the deep search did not find the note")
    expect(older not in run.seen(), "the second search was not refused")
    expect("has used its 1 deep search" in run.seen(), "the model was not told why the second search was refused")


def compaction(stage: Stage) -> None:
    """The work in hand is in the first request after the host compacts."""
    host = stage.install()
    script = [
        write(stage.scratch.project / "src/refunds.py", "OPEN = 1"),
        shell("true"),
        shell("true", tokens=host.setups[0].point + 3000),
        shell("true"),
        shell("true"),
        say("Done."),
    ]
    run = host.run("Move refunds to the ledger", script, unrestricted=True)
    expect(run.compacted_before, "the host did not compact")
    request = run.compacted_before[0]
    if host.facts.COMPACTS_IN_BACKGROUND:
        request = _first_with_the_summary(run)
    elif host.silent_after_compaction:
        stage.skip_step("the first request after a compaction", "no hook fires before it, so the second is judged")
        request += 1
    _, _, pad = run.seen(request).partition(_PAD_HEADING)
    expect("Move refunds to the ledger" in pad, "the objective was not in the request after compaction")
    expect("Files edited: src/refunds.py" in pad, "the file in flight was not in the request after compaction")
    expect("kind=session-snapshot" in pad, "no snapshot was listed after compaction")
    found = stage.scratch.json("recall", "--deep", "refunds ledger")
    snapshots = [entry for entry in found if entry.get("source") == "auto-precompaction"]
    expect(snapshots, "the hook before compaction wrote no snapshot")
    expect("src/refunds.py" in str(snapshots[0]["files_touched"]), "the file in flight was not in the snapshot")


def _first_with_the_summary(run: Run) -> int:
    found = [request for request in range(len(run.requests)) if SUMMARY in run.seen(request)]
    expect(found, "the compaction did not end within the turn")
    return found[0]


def handoff(stage: Stage) -> None:
    """A handoff goes round all hosts and comes back. In a worktree, it goes to one and back."""
    here = stage.install()
    others = stage.other_drivers()
    worktree = stage.scratch.worktree("feat/refunds")
    _hand_round([here, *others], stage.scratch.project, "checkout")
    seen = _hand_round([here, others[0]], worktree, "worktree")
    expect("feature=refunds kind=session-snapshot" in seen, "the worktree's snapshot lacks its feature")


def _hand_round(ring: list[Driver], folder: Path, place: str) -> str:
    """Return what the first host's model is told at the end."""
    handed: tuple[str, ...] = ()
    for host in ring:
        step = f"Test the row lock of {host.name} in the {place}"
        seen = _hand_over(host, folder, step).seen(0)
        for text in handed:
            expect(text in seen, f"{host.name} was not told {text!r}")
        handed = (step, _PROBLEM)
    seen = ring[0].run("Where were we?", [say("At the lock.")], cwd=folder).seen()
    expect(handed[0] in seen, f"the handoff did not come back in the {place}")
    return seen


def _hand_over(host: Driver, folder: Path, next_step: str) -> Run:
    command = f"{host.harness} handoff --focus 'Stop double submits' --next '{next_step}' --problem '{_PROBLEM}'"
    run = host.run(f"{host.facts.SKILL_PREFIX}handoff", [shell(command), say("Saved.")], cwd=folder)
    _, _, after_command = run.seen().rpartition(next_step)
    expect('focus="Stop double submits"' in after_command, f"the handoff failed on {host.name}")
    return run
