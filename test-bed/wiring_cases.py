"""The cases about installing, the budget and the guard rails."""

import json
import re
import shlex
from collections import Counter
from pathlib import Path

from harness import hosts
from harness.test_bed.driver import NO_MODEL, Driver, Setup
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import Move, Run, expect, load_skill, say, shell, write
from harness.test_bed.stage import DRIVERS, Stage

_ADVISORY = re.compile(r"\[harness\] Context budget (\d+)% used")
# Of one turn with an edit, a command, and a compaction that starts the session a second time.
_FIRINGS = {
    "session-start": 2,
    "user-prompt-submit": 1,
    "pre-tool-use": 2,
    "post-tool-use": 1,
    "pre-compact": 1,
    "stop": 1,
    "session-end": 1,
}
_FOREIGN_HOOK = "cat >/dev/null; echo FOREIGN-$((6*7))"  # an older host fails a hook that leaves its input unread
_SKILL = "---\nname: checkout\ndescription: Rules of the checkout.\n---\nSee docs/vat.md.\n"


def install(stage: Stage) -> None:
    """Every hook fires as often as it should, wherever the host starts, beside another tool's hook."""
    scratch = stage.scratch
    DRIVERS[stage.host](scratch).put_foreign_hook("user-prompt-submit", _FOREIGN_HOOK)
    host = stage.install("format_on_edit=true")
    if not host.fires_session_end:
        stage.skip_step("SessionEnd", "the host has no such event")
    if host.silent_after_compaction:
        stage.skip_step("SessionStart after a compaction", "the host does not fire it")
    firings = _start_logging_firings(scratch, stage.host)
    worktree = scratch.worktree("side")
    run = _work_in(host, "root", scratch.project, firings)
    expect("FOREIGN-42" in run.seen(0), "another tool's hook no longer fires")
    if host.finds_hooks_from_subfolder:
        _work_in(host, "subfolder", scratch.project / "src", firings)
    else:
        stage.skip_step("a start in a subfolder", "the host reads none of the project's settings there")
    _work_in(host, "worktree", worktree, firings)
    _expect_a_content_doctor(host)


def _start_logging_firings(scratch: Scratch, host: str) -> Path:
    """Make the launcher log each event of the host's own hooks, and return the log."""
    log = scratch.folder / "fired"
    launcher = scratch.launchers / "harness-hook"
    logging = f'[ "$1" != {host} ] || echo "$2" >> {shlex.quote(str(log))}'
    launcher.write_text(launcher.read_text().replace("  exec ", f"  {logging}\n  exec "))
    return log


def _expected_firings(host: Driver) -> dict[str, int]:
    firings = dict(_FIRINGS)
    if not host.fires_session_end:
        del firings["session-end"]
    if host.silent_after_compaction:
        firings["session-start"] = 1
    return firings


def _work_in(host: Driver, place: str, folder: Path, firings: Path) -> Run:
    firings.write_text("")
    note = f"Saved from the {place}"
    script = [
        write(folder / f"{place}.py", "A = 1"),
        shell(f"{host.harness} remember '{note}'", tokens=host.setups[0].point + 3000),
        say("Done."),
    ]
    run = host.run("Add a module", script, cwd=folder, unrestricted=True)
    fired = dict(Counter(firings.read_text().split()))
    expect(fired == _expected_firings(host), f"from the {place}, the hooks fired {fired}")
    warnings = host.unexpected_warnings(run)
    expect(not warnings, f"the host warned: {warnings}")
    openings = run.seen(0).count("[harness] Memory of")
    expect(openings == 1, f"from the {place}, the memory reached the model {openings} times")
    purpose = "Save where the work stands" if host.facts.DESCRIBES_SKILLS else "handoff (stop, and save the work"
    expect(purpose in run.seen(0), "the model was not told what the skills are for")
    expect(note in host.scratch.harness("recall"), f"the agent could not run harness in the {place}")
    return run


def _expect_a_content_doctor(host: Driver) -> None:
    command = [str(host.scratch.launchers / "harness"), "doctor", "--json"]
    done = host.scratch.run(*command, cwd=None, stdin="", **host.variables(NO_MODEL))
    report = json.loads(done.stdout)
    expect(report["hosts"][host.name]["accepts"], f"doctor finds the hooks not accepted: {report['problems']}")
    expect(not report["errors"], f"doctor reports {report['problems']}")


def budget(stage: Stage) -> None:
    """The model hears of each level once, and once more after a compaction."""
    host = stage.install()
    for setup in host.setups:
        if setup.compacts:
            _climb_twice(host, setup)
        else:
            _climb_once(host, setup)
            stage.skip_step(f"the compaction of {setup.title}", "the host waits for the real API to refuse a request")


def _climb(setup: Setup) -> list[Move]:
    """Return moves that fill the context. Each count is reported twice, since a hook may see it one request late."""
    percents = (10, 10, 55, 55, 80, 80, 96, 96, 101)
    return [shell("sleep 0.15", "sleep 0.15; true", tokens=setup.point * percent // 100) for percent in percents]


def _climb_once(host: Driver, setup: Setup) -> None:
    run = host.run("Work for a long time", [*_climb(setup)[:-1], say("Done.")], setup=setup, unrestricted=True)
    expect(not run.compacted_before, f"with {setup.title}, the host compacted early")
    _expect_each_level(run.seen(), f"with {setup.title},")


def _climb_twice(host: Driver, setup: Setup) -> None:
    climb = _climb(setup)
    run = host.run("Work for a long time", [*climb, *climb[:-1], say("Done.")], setup=setup, unrestricted=True)
    compactions = run.compacted_before
    on_time = [[len(climb)]]
    if host.facts.COMPACTS_IN_BACKGROUND:  # the turn's next request may overtake that for the summary
        on_time.append([len(climb) + 1])
    expect(compactions in on_time, f"with {setup.title}, the host compacted before the requests {compactions}")
    # The last request before a compaction holds all that the model was told up to it.
    _expect_each_level(run.seen(len(climb) - 1), f"with {setup.title}, before compaction")
    _expect_each_level(run.seen(), f"with {setup.title}, after compaction")


def _expect_each_level(seen: str, moment: str) -> None:
    told = [int(percent) for percent in _ADVISORY.findall(seen)]
    expect(told == [55, 80, 96], f"{moment} the model was told of {told}%")


def guard(stage: Stage) -> None:
    """The gate and a rule stop their commands and say why, and the record shows those and the skill."""
    scratch = stage.scratch
    skill_folder = f"{hosts.facts(stage.host).SKILLS_FOLDER}/checkout"
    scratch.put(f"{skill_folder}/SKILL.md", _SKILL)
    scratch.put(f"{skill_folder}/docs/vat.md", "VAT is 20%.\n")
    host = stage.install("anti_flag_rules=[{pattern='breakpoint\\(', why='no debugger in commits'}]")
    scratch.harness("rule", "add", "--command", "touch", "--because", "files are made by the generator")
    scratch.put("src/cart.py", "TOTAL = 0\nbreakpoint()\n")
    outcomes = {
        "git add -A && git commit -m 'Add the total'": "failed",
        "git commit --no-verify -m 'Add the total'": "denied",
        "cd src && touch made.txt": "denied",
    }
    script = [load_skill("checkout"), shell(f"cat {skill_folder}/docs/vat.md"), *map(shell, outcomes), say("Stopped.")]
    run = host.run("Commit the cart", script, unrestricted=True)

    expect("Add the total" not in scratch.git("log"), "the banned line was committed")
    expect(not (scratch.project / "src/made.txt").exists(), "the rule did not stop the command")
    for text in ("src/cart.py:2: no debugger in commits", "--no-verify would skip", "files are made by the generator"):
        expect(text in run.seen(), f"the model was not told {text!r}")
    logged = {call["summary"]: call["outcome"] for call in scratch.json("audit", "--failed")}
    expect(logged == outcomes, f"the audit log shows {logged}")
    marker = scratch.json("sessions")[0]["marker"]
    expect(marker == "[harness-skills: checkout | docs: vat]", f"the marker is {marker!r}")
