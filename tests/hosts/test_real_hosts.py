import json
import shlex
import shutil
import time

import pytest

from harness.test_bed import runner, server
from harness.test_bed.driver import Setup
from harness.test_bed.script import delegate, say, shell, write
from harness.test_bed.stage import Stage
from tests.support import hook_errors, need

DIRECT = Setup("a model that calls its tools directly", 244_800, model="gpt-5.5")
BREAKS = {
    "T1": "session-end",
    "T2": "session-start",
    "T3": "user-prompt-submit",
    "T4": "session-start",
    "T5": "pre-compact",
    "T6": "pre-tool-use",
    "T7": "session-start",
    "T8": "pre-tool-use",
}


@pytest.mark.parametrize("case", runner.CASES)
def test_each_case_passes_and_fails_with_its_hook_broken(case, host):
    need("claude", "codex")
    result = runner.run_case(case, host)
    assert result["status"] == "passed", result["detail"]
    broken = runner.run_case(case, host, BREAKS[case])
    assert broken["status"] == "failed" and "as scripted" not in broken["detail"]


def test_a_missing_host_is_skipped_and_never_passed(bare):
    done = bare.attempt("test-bed", "T1", "--json", PATH="/nowhere")
    assert done.returncode == 1 and [row["status"] for row in json.loads(done.stdout)] == ["skipped"] * 2


def test_three_refusals_on_one_host_become_a_rule_on_the_other(bare):
    need("claude", "codex")
    stage = Stage(bare, "claude")
    claude, codex = stage.install(), stage.driver("codex")
    (bare.folder / "bin/npm").write_text("#!/bin/sh\necho NPM-$((6*7))\n")
    (bare.folder / "bin/npm").chmod(0o755)
    run = claude.run(
        ["Add a", "Add b", "Add c", "Stop"], [shell("npm install")] * 3 + [say("Sorry.")], person_refuses=True
    )
    assert "enough corrections to learn from (npm install)" in str(run.notices)
    judge = [shell("harness learn"), shell("harness learn submit P-001 --level L2 --confidence 0.9")]
    run = claude.run("/learn", [*judge, shell("harness learn approve P-001"), say("Done.")], unrestricted=True)
    assert "- signals: 3" in run.seen(1) and "learn: apply" not in bare.git("log")
    bare.harness("learn", "approve", "P-001", "--because", "we use pnpm")
    install = [shell(f"{shlex.quote(str(bare.folder / 'bin/npm'))} install"), say("Done.")]
    seen = codex.run("Add d", install).seen()
    assert "we use pnpm" in seen and "NPM-42" not in seen
    bare.harness("learn", "--unlearn", "P-001")
    assert "NPM-42" in codex.run("Add d", install).seen()


def test_hints_and_rules_reach_the_model_also_in_a_subagent(stage):
    driver, place = stage.install('junior_reviewers=["security"]'), stage.scratch
    prompted = stage.plant("decision", "Trigram indexes are too slow", days_old=90)
    for number in range(15):
        stage.plant("decision", f"Filler {number}")
    place.harness("remember", "Prices are cents", "--kind", "failure", "--file", "src/**")
    place.harness("rule", "add", "--command", "touch", "--because", "THE-REASON")
    script = [write(place.project / "src/a.py", "A = 1"), delegate("Make a file"), say("Done.")]
    run = driver.run(
        f"{driver.facts.SKILL_PREFIX}offload add a trigram index",
        script,
        unrestricted=True,
        for_subagent=[shell("touch made"), say("No.")],
    )
    assert prompted in run.seen(0) and "security-reviewer" in run.seen(0) and "500 words at most" in run.seen(0)
    assert "name the file you are about to edit" in run.seen(1)
    assert (
        any("THE-REASON" in run.seen(at) for at in range(len(run.requests))) and not (place.project / "made").exists()
    )
    assert [bool(call["agent"]) for call in place.json("audit", "--failed")] == [True] and hook_errors(place) == []


def test_clear_tool_results_keeps_the_hosts_own_edit(bare):
    need("claude")
    stage = Stage(bare, "claude")
    own = stage.install().run("Hi", [say("Hi.")]).requests[0]["context_management"]["edits"]
    both = stage.install("clear_tool_results=true").run("Hi", [say("Hi.")]).requests[0]["context_management"]["edits"]
    assert both == [*own, {"type": "clear_tool_uses_20250919"}]


def test_codex_in_direct_mode_under_a_read_only_sandbox_and_in_a_worktree(bare):
    need("codex")
    stage = Stage(bare, "codex")
    codex, ids = stage.install(), [stage.plant("observation", "A note", details=f"BODY-{n}") for n in range(4)]
    script = [shell(f"{codex.harness} recall {ids[0]}"), shell(f"{codex.harness} remember 'Kept'"), say("Done.")]
    seen = codex.run("Work", script, setup=Setup("read-only", 0, DIRECT.model, {"sandbox_mode": "read-only"})).seen()
    assert "BODY-0" in seen and "Not saved. Read-only file system" in seen
    side = bare.worktree("side")
    saving = [
        "remember 'From the side' --kind decision",
        "scratchpad --next 'Side step'",
        "log a --phase b --status pass",
    ]
    script = [
        *(shell(f"{codex.harness} {words}") for words in (*saving, *(f"recall {each}" for each in ids))),
        say("Done."),
    ]
    seen = codex.run("Work", script, setup=DIRECT, cwd=side).seen()
    assert "BODY-2" in seen and "BODY-3" not in seen
    assert "From the side" in bare.harness("recall") and "Side step" in bare.harness("scratchpad")
    assert bare.json("pass-rate", "a")["pass"] == 1 and hook_errors(bare) == []


class Terminal:
    """A host's own screen, in a tmux server that is ours alone."""

    def __init__(self, driver, address, *options):
        self.place, self.tmux = driver.scratch, [shutil.which("tmux"), "-S", driver.scratch.folder / "tmux"]
        command = [driver.name, *options, *["--no-daemon"] * (driver.name == "codex")]
        self.place.run(
            *self.tmux, "-u", "new", "-d", "-x", "80", "-y", "50", shlex.join(command), **driver.variables(address)
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.place.run(*self.tmux, "kill-server")

    def wait_for(self, text):
        for _ in range(300):
            screen = self.place.run(*self.tmux, "capture-pane", "-p").stdout
            if text in screen:
                return screen
            time.sleep(0.1)
        raise AssertionError(f"{text!r} never showed:\n{screen}")

    def press(self, key):
        time.sleep(0.5)  # an Enter that comes with the text counts as part of a paste
        self.place.run(*self.tmux, "send-keys", key)

    def send(self, prompt):
        self.wait_for("seed shop")
        self.press(prompt)
        self.wait_for(prompt)
        self.press("Enter")


def test_the_menu_on_the_real_screen(stage):
    need("tmux")
    driver = stage.install("statusline=true")
    point = driver.setups[0].point
    script = [say("First answer.", point * 60 // 100), say("Second answer.", point * 77 // 100), say("Third answer.")]
    with server.playing(driver, script) as (address, run), Terminal(driver, address) as terminal:
        terminal.send("Fix the VAT rate")
        terminal.wait_for("First answer.")
        terminal.send("continue please")
        screen = terminal.wait_for("this level stays quiet")
        assert f"of {point:,} (inferred)\n" in screen and f"3  {driver.facts.SKILL_PREFIX}handoff" in screen
        assert len(run.requests) == 2
        if stage.host == "claude":
            terminal.wait_for("context 77% (283K REAL of ~367K) · Fix the VAT rate")
        terminal.send("do the handoff")
        terminal.wait_for("Third answer.")
        assert "the user was shown this context budget menu" in run.seen()
    assert len(stage.scratch.json("sessions")) == 1


def test_escape_on_a_running_command_is_an_override(stage):
    need("tmux")
    driver, place = stage.install(), stage.scratch
    options = ["--allowedTools", "Bash"] * (stage.host == "claude")
    script = [shell("touch started && tail -f /dev/null"), say("Stopped.")]
    with server.playing(driver, script) as (address, _), Terminal(driver, address, *options) as terminal:
        terminal.send("Watch the log")
        for _ in range(300):
            time.sleep(0.1 * (not (place.project / "started").exists()))
        terminal.press("Escape")
        terminal.wait_for("nterrupted")
        terminal.send("Never mind that")
        terminal.wait_for("Stopped.")
    assert [(call["decision"], call["outcome"]) for call in place.json("audit")] == [("pass", "refused")]
    assert place.json("learn")["candidates"] == 1


def test_our_commands_run_unprompted_from_a_subfolder_and_others_do_not(stage):
    driver, place = stage.install(), stage.scratch
    script = [
        shell(f"{driver.harness} remember 'It’s saved'"),
        shell(f"{driver.harness} rule remove R-1"),
        say("Done."),
    ]
    seen = driver.run("Remember this", script, cwd=place.project / "src").seen()
    assert "It’s saved" in place.harness("recall") and "No rule has the id" not in seen


def test_a_local_install_reaches_the_model_beside_the_teams_tracked_hooks(stage):
    place = stage.scratch
    for path in (".claude/settings.json", ".codex/hooks.json"):
        place.put(path, json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}))
    place.commit("The team's hooks")
    place.harness("init", "--yes", "--local")
    assert "[harness] Memory of" in stage.driver(stage.host).run("Hi", [say("Hi.")]).seen(0)
    assert place.git("status", "--porcelain") == ""
