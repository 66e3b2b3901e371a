"""Rules that require, unreadable calls and asking first, on the real hosts."""

import json

import pytest

from harness.test_bed.script import delegate, say, shell, write
from tests.hosts.test_real_screen import on_screen

CHECK = "sh sign-off.sh"


def requiring(stage, before):
    """Return the driver of a project whose check fails while a file `broken` exists."""
    stage.scratch.put("sign-off.sh", "test ! -e broken\n")
    driver = stage.install()
    stage.scratch.harness("rule", "add", "--before", before, "--require", CHECK, "--because", "THE-REASON")
    return driver


def push(name):
    return f"git push --quiet . HEAD:refs/heads/pushed/{name}"


def pushed(place):
    return place.git("branch", "--list", "pushed/*", "--format=%(refname:lstrip=3)").split()


def test_within_one_turn_only_a_push_after_a_pass_goes_through(stage):
    driver = requiring(stage, "git push")
    place = stage.scratch
    script = [
        shell(push("unchecked")),
        shell(CHECK),
        shell(push("checked")),
        write(place.project / "broken", "yes"),
        shell(push("edited")),
        shell(CHECK),
        shell(push("failed")),
        shell(f"rm broken; {CHECK}; {push('unchained')}"),
        shell(f"rm broken; {CHECK} && {push('chained')}"),
        say("Done."),
    ]
    run = driver.run("Ship it", script, unrestricted=True)
    assert pushed(place) == ["chained", "checked"]
    assert f"Run `{CHECK}`" in run.seen(1)


def test_a_pass_holds_for_the_files_as_the_check_left_them(stage):
    driver = requiring(stage, "git push")
    place = stage.scratch
    place.put("sign-off.sh", "echo tidy > code; test ! -e broken\n")
    place.put(".git/info/exclude", "scrap\n")
    script = [
        shell(CHECK),
        shell("git add -A && git commit -qm Work && echo x > scrap"),
        shell(push("committed")),
        shell("awk 'BEGIN { print 1 > \"code\" }'"),
        shell(push("scripted")),
        shell("git stash -q"),
        shell(push("put-back")),
        shell("git stash pop -q"),
        shell(push("popped")),
        shell(f"touch more; {CHECK} | tail -1"),
        shell(push("filtered")),
        shell(f"{CHECK} && git rm -qf code"),
        shell(push("removed")),
        say("Done."),
    ]
    run = driver.run("Ship it", script, unrestricted=True)
    assert pushed(place) == ["committed", "put-back"]
    assert "Run it without the filter" in run.seen(11)


@pytest.mark.parametrize(("last", "expected"), [(shell("touch made"), []), (shell(CHECK), ["after"])])
def test_what_a_subagent_did_last_decides_the_parents_push(stage, last, expected):
    driver = requiring(stage, "git push")
    script = [shell(CHECK), delegate("Make a file"), shell(push("after")), say("Done.")]
    helping = [write(stage.scratch.project / "a.py", "A = 1"), last, say("Made.")]
    driver.run("Ship it", script, unrestricted=True, for_subagent=helping)
    assert pushed(stage.scratch) == expected


@pytest.mark.parametrize("host", ["claude"])
def test_an_edit_in_the_same_batch_of_calls_counts_on_the_screen(stage):
    batch = shell(CHECK, push("checked"), "touch made", push("edited"))
    with on_screen(requiring(stage, "git push"), [batch, say("All done.")]) as (terminal, _):
        terminal.send("Ship it")
        terminal.wait_for("All done.")
    assert pushed(stage.scratch) == ["checked"]


def test_on_the_screen_a_turn_that_changed_files_is_asked_once_for_the_check(stage):
    script = [shell("touch made"), say("Made it."), say("I cannot check."), say("Asked twice.")]
    with on_screen(requiring(stage, "stop"), script) as (terminal, run):
        terminal.send("Make a file")
        terminal.wait_for("I cannot check.")
        terminal.send("Never mind")
        terminal.wait_for("Asked twice.")
    assert f"Run `{CHECK}`" in run.seen(2)
    assert "Never mind" in run.seen(3)


def test_a_headless_run_keeps_its_answer(stage):
    run = requiring(stage, "stop").run("Make a file", [shell("touch made"), say("Made it.")], unrestricted=True)
    assert run.answers == ["Made it."]
    assert len(run.requests) == 2


def test_a_call_that_cannot_be_read_whole_does_not_run_unasked(stage):
    driver = stage.install()
    stage.scratch.harness("rule", "add", "--path", "*.lock", "--because", "THE-REASON")
    run = driver.run("Go", [shell("eval " * 12 + "touch made"), say("Done.")], unrestricted=True)
    assert not (stage.scratch.project / "made").exists()
    assert "it is nested too deep" in run.seen(1)


def test_a_standing_instruction_is_not_made_unasked_though_a_note_is(stage):
    driver = stage.install()
    commands = ["remember 'Plain note'", "remember 'Flag last' --always", "remember --always 'Flag first'"]
    run = driver.run("Go", [*(shell(f"{driver.harness} {command}") for command in commands), say("Done.")])
    notes = stage.scratch.harness("recall")
    assert "Plain note" in notes
    assert "Flag" not in notes
    assert "See `harness remember --help`" not in run.seen()  # so they did not run and fail


@pytest.mark.parametrize("host", ["claude"])
@pytest.mark.parametrize(("own", "holds"), [("{}", False), ('{"disableAllHooks": false}', True)])
def test_the_list_is_right_about_a_repository_that_switches_hooks_off(stage, own, holds):
    driver = stage.install()
    place = stage.scratch
    place.harness("rule", "add", "--global", "--command", "touch", "--because", "THE-REASON")
    shared = json.loads((place.project / ".claude/settings.json").read_text())
    place.put(".claude/settings.json", json.dumps(shared | {"disableAllHooks": True}))
    place.put(".claude/settings.local.json", own)
    driver.run("Go", [shell("touch made"), say("Done.")], unrestricted=True)
    assert (place.project / "made").exists() != holds
    assert ("No rule holds here on Claude Code" in place.harness("rule", "list")) != holds


def test_a_new_rule_reaches_into_a_sibling_worktree(stage):
    driver = stage.install()
    side = stage.scratch.worktree("side")
    stage.scratch.harness("rule", "add", "--path", "*.lock", "--because", "THE-REASON", cwd=side)
    run = driver.run("Go", [shell(f"cd '{side}' && touch a.lock"), say("Done.")], unrestricted=True)
    assert not (side / "a.lock").exists()
    assert "THE-REASON" in run.seen(1)
