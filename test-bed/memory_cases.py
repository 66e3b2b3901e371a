"""The cases about memory. Each is judged by what reached the model."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.test_bed.driver import Driver
from harness.test_bed.script import Run, expect, say, shell, write
from harness.test_bed.stage import Stage


def scratchpad(stage: Stage) -> None:
    host, project = stage.install('scratchpad_mode="enforce"'), stage.scratch.project
    script = [
        write(project / "src/vat.py", "RATE = 20"),
        shell("python3 missing_test.py"),
        say("The rate is in place."),
        say("Carried on."),
    ]
    first = host.run(["Add the VAT rate to the cart", "yes, continue"], script, unrestricted=True)
    expect(first.answers == ["The rate is in place.", "Carried on."], f"the headless answers became {first.answers}")
    expect(len(first.requests) == len(script), "a hook caused an extra model request")
    host.run("What is the capital of Peru?", [say("Lima.")])  # changes nothing, so it must not become the newest
    later = host.run("Where were we?", [say("At the rate.")])
    for text in ("Add the VAT rate to the cart", "src/vat.py", "Still failing: `python3 missing_test.py`"):
        expect(text in later.seen(), f"the next session was not told {text!r}")

    def work(name: str) -> Run:
        moves = [write(project / f"src/{name}.py", "DONE = 1"), shell("sleep 1"), say(f"Built {name}.")]
        return host.run(f"Build the {name} module", moves, unrestricted=True)

    names = ("alpha", "omega")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(work, names))
    for run, own, other in zip(runs, names, reversed(names), strict=True):
        seen = host.run("continue", [say("Going on.")], resume=run.session).seen()
        pad = seen.rpartition("# Scratchpad of this session")[2].partition("## Decision-relevant")[0]
        expect(
            f"Build the {own} module" in pad and f"src/{own}.py" in pad,
            "a resumed session did not get its own scratchpad",
        )
        expect(other not in pad, "two parallel sessions mixed their scratchpads")


def recall(stage: Stage) -> None:
    host = stage.install()
    ids = [stage.plant("observation", f"Headline number {n}", details=f"BODY-{n}") for n in range(5)]
    fetches = [shell(f"{host.harness} recall {entry_id}") for entry_id in ids]
    prompts = [f"{host.facts.SKILL_PREFIX}recall {ids[0]}", "Look at the other notes"]
    run = host.run(prompts, [fetches[0], say("Found."), *fetches[1:], say("Done.")])
    expect(
        all(f"[{entry_id}] feature=none kind=observation" in run.seen(0) for entry_id in ids),
        "a manifest line is missing",
    )
    expect("BODY-" not in run.seen(0), "a body was injected")
    expect("Fetch only what answers the question" in run.seen(0), "the typed skill did not load")
    expect("BODY-0" in run.seen(1), "the skill's fetch did not reach the model")
    expect(all(f"BODY-{n}" in run.seen() for n in (1, 2, 3)), "one of the three allowed fetches failed")
    expect("BODY-4" not in run.seen() and "has used its 3 fetches" in run.seen(), "the fourth fetch was not refused")


def archive(stage: Stage) -> None:
    host = stage.install()
    old = stage.plant("failure", "Magic links broke in mail previews", days_old=31)
    older = stage.plant("observation", "The nightly import takes twelve minutes", days_old=70)
    decision = stage.plant("decision", "Prices are integer cents", days_old=365)
    searches = [
        shell(f"{host.harness} recall --deep '{words}'") for words in ("why did magic links break?", "nightly import")
    ]
    run = host.run("Tell me some history", [*searches, say("Done.")])
    expect(old not in run.seen(0), "a 31-day-old note is in the manifest")
    expect(f"[{decision}]" in run.seen(0), "a year-old decision is not in the manifest")
    archived = "".join(path.read_text() for path in stage.scratch.project.glob(".harness/memory/sessions/archive/*"))
    expect(old in archived, "the note was not moved to the archive")
    expect(f"[{old}]" in run.seen(1), "the deep search did not find the note")
    expect(older not in run.seen() and "has used its 1 deep search" in run.seen(), "the second search was not refused")


def compaction(stage: Stage) -> None:
    host, project = stage.install(), stage.scratch.project
    script = [
        write(project / "src/refunds.py", "OPEN = 1"),
        shell("true"),
        shell("true", tokens=host.setups[0].point + 3000),
        say("Done."),
    ]
    run = host.run("Move refunds to the ledger", script, unrestricted=True)
    expect(run.compacted_before, "the host did not compact")
    pad = run.seen(run.compacted_before[0]).partition("# Scratchpad of this session")[2]
    expect("Move refunds to the ledger" in pad, "the objective was not in the request after compaction")
    expect("Files edited: src/refunds.py" in pad, "the file in flight was not in the request after compaction")
    expect("kind=session-snapshot" in pad, "no snapshot was listed after compaction")
    sources = [entry.get("source") for entry in stage.scratch.json("recall", "--deep", "refunds ledger")]
    expect("auto-precompaction" in sources, "PreCompact wrote no snapshot")


def handoff(stage: Stage) -> None:
    here, there = stage.install(), stage.other_driver()
    for folder, place in ((stage.scratch.project, "checkout"), (stage.scratch.worktree("feat/refunds"), "worktree")):
        _hand_over(here, folder, f"Add the row lock in the {place}", "")
        _hand_over(there, folder, f"Test the row lock in the {place}", f"Add the row lock in the {place}")
        back = here.run("Where were we?", [say("At the lock.")], cwd=folder).seen()
        expect(
            f'Next intent: "Test the row lock in the {place}"' in back, f"the handoff did not come back in the {place}"
        )
    expect("feature=refunds kind=session-snapshot" in back, "the worktree's snapshot lacks its feature")


def _hand_over(host: Driver, folder: Path, next_step: str, expected: str) -> None:
    command = (
        f"{host.harness} handoff --focus 'Stop double submits' --next '{next_step}' --problem 'Two tabs both succeed'"
    )
    run = host.run(f"{host.facts.SKILL_PREFIX}handoff", [shell(command), say("Saved.")], cwd=folder)
    expect('focus="Stop double submits"' in run.seen().rpartition(next_step)[2], f"the handoff failed on {host.name}")
    for text in (f'Next intent: "{expected}"', "Two tabs both succeed") if expected else ():
        expect(text in run.seen(0), f"{host.name} was not told {text!r}")
