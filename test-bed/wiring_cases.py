"""The cases about installing, the budget and the guard rails."""

import json
import re
import shlex
from collections import Counter

from harness.test_bed.driver import NO_MODEL, Driver, Setup
from harness.test_bed.script import expect, load_skill, say, shell, write
from harness.test_bed.stage import DRIVERS, Stage

_ADVISORY = re.compile(r"\[harness\] Context budget (\d+)% used")


def install(stage: Stage) -> None:
    scratch, log = stage.scratch, stage.scratch.folder / "fired"
    foreign = {"hooks": [{"type": "command", "command": "echo FOREIGN-$((6*7))"}]}
    scratch.put(DRIVERS[stage.host].hooks_file, json.dumps({"hooks": {"UserPromptSubmit": [foreign]}}))
    host = stage.install("format_on_edit=true")
    launcher = scratch.launchers / "harness-hook"
    launcher.write_text(launcher.read_text().replace("  exec ", f'  echo "$2" >> {shlex.quote(str(log))}\n  exec '))
    # Two calls, and a compaction that starts the session a second time.
    once = ("user-prompt-submit", "post-tool-use", "pre-compact", "stop", "session-end")
    wanted = dict.fromkeys(once, 1) | {"session-start": 2, "pre-tool-use": 2}
    places = {"root": scratch.project, "subfolder": scratch.project / "src", "worktree": scratch.worktree("side")}
    for place, folder in places.items():
        log.write_text("")
        remember = shell(f"{host.harness} remember 'Saved from the {place}'", tokens=host.setups[0].point + 3000)
        run = host.run(
            "Add a module",
            [write(folder / f"{place}.py", "A = 1"), remember, say("Done.")],
            cwd=folder,
            unrestricted=True,
        )
        fired = dict(Counter(log.read_text().split()))
        expect(fired == wanted, f"from the {place}, the hooks fired {fired}")
        warnings = [text for text in run.warnings if "multiple compactions" not in text]
        expect(not warnings, f"the host warned: {warnings}")
        expect("[harness] Memory of" in run.seen(0), f"from the {place}, SessionStart did not reach the model")
        expect("Save where the work stands" in run.seen(0), "the model was not shown the skills' descriptions")
        expect(
            f"Saved from the {place}" in scratch.harness("recall"), f"the agent could not run harness in the {place}"
        )
        expect(place != "root" or "FOREIGN-42" in run.seen(0), "another tool's hook no longer fires")
    doctor = scratch.run(
        scratch.launchers / "harness", "doctor", "--json", cwd=None, stdin="", **host.variables(NO_MODEL)
    )
    report = json.loads(doctor.stdout)
    expect(report["hosts"][stage.host]["accepts"] and not report["errors"], f"doctor reports {report['problems']}")


def budget(stage: Stage) -> None:
    host = stage.install()
    for setup in host.setups:
        _climb_twice(host, setup)


def _climb_twice(host: Driver, setup: Setup) -> None:
    """All in one turn. Each count is reported twice, since a hook may see it one request late."""
    percents = (10, 10, 55, 55, 80, 80, 96, 96, 101)
    climb = [shell("sleep 0.15", "sleep 0.15; true", tokens=setup.point * percent // 100) for percent in percents]
    run = host.run("Work for a long time", [*climb, *climb[:-1], say("Done.")], setup=setup, unrestricted=True)
    expect(
        run.compacted_before == [len(climb)],
        f"with {setup.title}, the host compacted before the requests {run.compacted_before}",
    )
    for moment, request in (("before", len(climb) - 1), ("after", -1)):
        # The last request before a compaction holds all that the model was told up to it.
        told = [int(percent) for percent in _ADVISORY.findall(run.seen(request))]
        expect(told == [55, 80, 96], f"with {setup.title}, {moment} compaction the model was told of {told}%")


def guard(stage: Stage) -> None:
    scratch, folder = stage.scratch, f"{DRIVERS[stage.host](stage.scratch).facts.SKILLS_FOLDER}/checkout"
    scratch.put(
        f"{folder}/SKILL.md", "---\nname: checkout\ndescription: Rules of the checkout.\n---\nSee docs/vat.md.\n"
    )
    scratch.put(f"{folder}/docs/vat.md", "VAT is 20%.\n")
    host = stage.install("anti_flag_rules=[{pattern='breakpoint\\(', why='no debugger in commits'}]")
    scratch.harness("rule", "add", "--command", "touch", "--because", "files are made by the generator")
    scratch.put("src/cart.py", "TOTAL = 0\nbreakpoint()\n")
    commands = {
        "git add -A && git commit -m 'Add the total'": "failed",
        "git commit --no-verify -m 'Add the total'": "denied",
        "cd src && touch made.txt": "denied",
    }
    script = [load_skill("checkout"), shell(f"cat {folder}/docs/vat.md"), *map(shell, commands), say("Stopped.")]
    run = host.run("Commit the cart", script, unrestricted=True)
    expect("Add the total" not in scratch.git("log"), "the banned line was committed")
    expect(not (scratch.project / "src/made.txt").exists(), "the rule did not stop the command")
    for text in ("src/cart.py:2: no debugger in commits", "--no-verify would skip", "files are made by the generator"):
        expect(text in run.seen(), f"the model was not told {text!r}")
    outcomes = {call["summary"]: call["outcome"] for call in scratch.json("audit", "--failed")}
    expect(outcomes == commands, f"the audit log shows {outcomes}")
    marker = scratch.json("sessions")[0]["marker"]
    expect(marker == "[harness-skills: checkout | docs: vat]", f"the marker is {marker!r}")
