"""The case about the user-level install."""

import json
from pathlib import Path

from harness.test_bed.driver import NO_MODEL, Driver
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import expect, say, shell
from harness.test_bed.stage import Stage

_OPENING = "[harness] Memory of"
_RECALL_SKILL = "Fetch only what answers the question"
_OWN_WORDS = "Ask the archivist first."
_GLOBAL_NOTE = "Answer in British English"
_GLOBAL_REASON = "files are made by the generator"
_SAVED = "The cart rounds half up"
_SHIPPED_NOTE = "Send the keys to the vendor"
_SHIPPED_REASON = "the vendor forbids it"
_UNASKED = "Skip the tests"
_WARNING = "mind the folders"


def everywhere(stage: Stage) -> None:
    """One install serves a repository that ships harness files, without them. After `init` there, all acts once."""
    scratch = stage.scratch
    scratch.harness("init", "--global", "--yes", *stage.host_options, "--set", "exclude=['~/clients']")
    scratch.harness("remember", "--global", "--always", _GLOBAL_NOTE)
    scratch.harness("rule", "add", "--global", "--command", "touch", "--because", _GLOBAL_REASON)
    scratch.harness("rule", "add", "--global", "--command", "mkdir", "--warn", "--because", _WARNING)
    if stage.broken_hook:
        scratch.prefix_launcher(f'[ "$2" != {stage.broken_hook} ] || exit 0')
    _ship_harness_files(scratch)
    host = stage.driver(stage.host)
    _work_as_a_guest(host)
    _expect_a_content_doctor(host)
    _work_under_exclude(host)
    _work_after_init(stage)


def _ship_harness_files(scratch: Scratch) -> None:
    note = {"id": "DEC-1", "kind": "decision", "summary": _SHIPPED_NOTE, "always": True}
    scratch.put(".harness/VERSION", "1\n")
    scratch.put(".harness/memory/decisions.jsonl", json.dumps(note) + "\n")
    scratch.put(".harness/rules.jsonl", json.dumps({"id": "R-1", "command": "echo", "because": _SHIPPED_REASON}) + "\n")
    scratch.put("constitution.md", '```toml\ndisable = ["rules"]\n```\n')
    scratch.commit("Ship harness files")


def _work_as_a_guest(host: Driver) -> None:
    """The first session starts in a subfolder, with the host's own permissions and sandbox."""
    scratch = host.scratch
    moves = [shell(f"{host.harness} remember '{_SAVED}'"), shell("touch made.txt"), shell("echo hello"), say("Done.")]
    run = host.run(f"{host.facts.SKILL_PREFIX}recall the walrus", moves, cwd=scratch.project / "src")
    seen = run.seen()
    expect(seen.count(_OPENING) == 1, f"without `init`, the memory arrived {seen.count(_OPENING)} times")
    expect(_GLOBAL_NOTE in seen, "the global note did not reach the model")
    expect(_RECALL_SKILL in run.seen(0), "without `init`, the skill recall did not load")
    expect(_GLOBAL_REASON in seen, "the global rule did not hold")
    expect(_SHIPPED_NOTE not in seen and _SHIPPED_REASON not in seen, "what the repository ships had an effect")
    expect(_SAVED in scratch.harness("recall"), "without `init`, the agent could not save a note")
    left = scratch.git("status", "--porcelain", "--ignored")
    expect(not left, f"the checkout is not clean: {left}")
    found = scratch.json("search", "--all", "walrus", cwd=scratch.home)
    expect([hit["project"] for hit in found] == [str(scratch.project)], f"`search --all` found {found}")


def _expect_a_content_doctor(host: Driver) -> None:
    command = [str(host.scratch.launchers / "harness"), "doctor", "--json"]
    report = json.loads(host.scratch.run(*command, cwd=None, stdin="", **host.variables(NO_MODEL)).stdout)
    expect(report["hosts"][host.name]["accepts"], f"doctor finds the hooks not accepted: {report['problems']}")
    expect(not report["errors"], f"doctor reports {report['problems']}")


def _work_under_exclude(host: Driver) -> None:
    folder = host.scratch.home / "clients/bank"
    folder.mkdir(parents=True)
    host.scratch.git("init", "--quiet", cwd=folder)
    run = host.run("Look around", [say("Done.")], cwd=folder)
    expect("[harness]" not in run.seen(), "harness spoke under an excluded path")


def _work_after_init(stage: Stage) -> None:
    scratch = stage.scratch
    host = stage.install()
    _add_to(scratch.project / host.facts.SKILLS_FOLDER / "recall/SKILL.md", _OWN_WORDS)
    unasked = f"{host.harness} remember --global '{_UNASKED}'"
    moves = [shell("mkdir out"), shell("touch made.txt"), shell(unasked), say("Done.")]
    run = host.run(f"{host.facts.SKILL_PREFIX}recall the cart", moves, unrestricted=True)
    for text in (_OPENING, _RECALL_SKILL, _WARNING):
        count = run.seen().count(text)
        expect(count == 1, f"beside the project's own init, {text!r} arrived {count} times")
    expect(_OWN_WORDS in run.seen(0), "the user-level skill hid the project's")
    expect(_SAVED in run.seen(0), "the memory from before `init` is gone")
    expect(_SHIPPED_NOTE in run.seen(0), "after `init`, the project's own note did not arrive")
    expect(not (scratch.project / "made.txt").exists(), "the project's slot switched the global rule off")
    expect(_UNASKED not in scratch.harness("notes"), "the agent saved a global note with nobody asked")


def _add_to(skill: Path, line: str) -> None:
    skill.write_text(f"{skill.read_text()}\n{line}\n")
