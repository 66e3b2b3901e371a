"""The gate beside each real hook manager."""

import json

import pytest

from harness.guard import gate
from harness.project import Project
from harness.test_bed.script import say, shell, write
from tests.guard.conftest import BAN, objection, provide
from tests.support import Agent, init_in_process, refusal_of

OWN_COMMAND = "# Ours.\npre-commit:\n    commands:\n        own:\n            run: touch .git/ran\n"


def install(place, *options):
    init_in_process(place, "--set", BAN, *options)


def stops_a_banned_line(place, folder=None):
    ((folder or place.project) / "src/a.py").write_text("print(1)\n")
    return objection(place, cwd=folder).count("use the logger") == 1


def is_hooked(place):
    return gate.is_hooked(Project(str(place.project)))


@pytest.fixture
def lefthook(bare):
    provide(bare, "lefthook")
    bare.put("lefthook.yml", OWN_COMMAND)
    bare.commit("Add lefthook")
    bare.run("lefthook", "install").check_returncode()
    return bare


@pytest.mark.parametrize("options", [(), ("--local",)], ids=["shared", "local"])
def test_the_gate_outlives_a_change_to_lefthooks_config(lefthook, options):
    install(lefthook, *options)
    config = lefthook.project / "lefthook.yml"
    config.write_text(config.read_text() + "pre-push:\n  commands:\n    more:\n      run: 'true'\n")
    lefthook.run("lefthook", "install").check_returncode()
    assert is_hooked(lefthook)
    assert stops_a_banned_line(lefthook)
    assert (lefthook.project / ".git/ran").exists()


def test_a_local_install_shows_git_nothing_of_its_lefthook_command(lefthook):
    install(lefthook, "--local")
    assert lefthook.git("status", "--porcelain") == ""


def test_lefthook_runs_the_gate_in_a_new_worktree(lefthook):
    lefthook.put("lefthook.yml", "pre-push:\n  commands:\n    own:\n      run: 'true'\n")
    install(lefthook)
    lefthook.commit("Add harness")
    assert stops_a_banned_line(lefthook, lefthook.worktree("side"))


def test_switching_lefthook_off_is_refused(lefthook):
    install(lefthook)
    assert "LEFTHOOK=0" in refusal_of(Agent(lefthook).before_shell("LEFTHOOK=0 git commit -m x"))


def test_init_rejoins_a_lefthook_that_was_set_up_after_it(bare):
    provide(bare, "lefthook")
    install(bare)
    bare.put("lefthook.yml", OWN_COMMAND)
    bare.run("lefthook", "install").check_returncode()
    assert not is_hooked(bare)
    install(bare)
    assert stops_a_banned_line(bare)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.yml", OWN_COMMAND),
        ("lefthook.yml", "\ufeff" + OWN_COMMAND.replace("\n", "\r\n")),
        ("lefthook.yml", "# Only examples.\n"),
        (".lefthook.yaml", "pre-commit:\n  jobs:\n  - run: 'true' # why\n\ncolors: false\n"),
        ("lefthook.yml", "pre-commit: {commands: {own: {run: 'true'}}}\n"),
        ("lefthook.toml", "# Ours.\n[pre-commit.commands.own]\nrun = 'true'\n"),
        ("lefthook.json", '{\n\t"colors": false\n}\n'),
    ],
)
def test_lefthook_reads_the_gate_in_each_kind_of_config_and_uninstall_restores_it(bare, name, text):
    provide(bare, "lefthook")
    bare.put(name, text)
    bare.commit("Add lefthook")
    install(bare)
    merged = json.loads(bare.run("lefthook", "dump", "--format", "json").stdout)
    assert gate.GATE_MARK in merged["pre-commit"]["commands"]["harness"]["run"]
    bare.harness("uninstall")
    assert bare.git("status", "--porcelain", "--ignored") == ""


def test_the_gate_outlives_a_run_of_simple_git_hooks(bare):
    provide(bare, "simple-git-hooks")
    manifest = '{\n  "simple-git-hooks": {"pre-commit": "touch .git/ran"}\n}\n'
    bare.put("package.json", manifest)
    install(bare)
    bare.run("simple-git-hooks").check_returncode()
    assert objection(bare) == ""
    assert (bare.project / ".git/ran").exists()
    assert stops_a_banned_line(bare)
    bare.harness("uninstall")
    assert (bare.project / "package.json").read_text() == manifest


def test_a_config_that_is_code_gets_a_note(bare):
    provide(bare, "simple-git-hooks")
    bare.put(".simple-git-hooks.cjs", "module.exports = {'pre-commit': 'true'};\n")
    bare.run("simple-git-hooks").check_returncode()
    assert "Your hook manager will erase the commit gate" in bare.harness("init")


@pytest.fixture
def husky(bare):
    """A clone of a project with husky, in which `init` came before `npm install`."""
    provide(bare, "husky")
    bare.put(".husky/pre-commit", "true\n")
    install(bare)
    bare.commit("Add harness")
    bare.run("husky").check_returncode()
    return bare


def test_the_gate_outlives_the_setting_up_of_husky(husky):
    assert stops_a_banned_line(husky)


def test_init_gives_a_worktree_without_husky_the_gate(husky):
    side = husky.worktree("side")
    husky.harness("init", cwd=side)
    assert husky.git("status", "--porcelain", cwd=side) == ""
    assert stops_a_banned_line(husky, side)


def test_an_agents_commit_in_a_worktree_without_husky_meets_the_gate(husky):
    side = husky.worktree("side")
    assert Agent(husky).before_shell(f"cd '{side}' && git commit -am x") == {}
    assert stops_a_banned_line(husky, side)


def test_init_rejoins_a_husky_that_was_new_after_it(bare):
    provide(bare, "husky")
    bare.put("package.json", '{"scripts": {}}\n')
    install(bare)
    bare.run("husky", "init").check_returncode()
    assert not is_hooked(bare)
    install(bare)
    assert stops_a_banned_line(bare)


def test_a_committed_hooks_folder_runs_the_gate_in_every_worktree(bare):
    bare.git("config", "core.hooksPath", ".githooks")
    install(bare)
    bare.commit("Add harness")
    assert stops_a_banned_line(bare, bare.worktree("side"))


def test_a_hook_that_git_skips_is_named_with_its_cure(bare):
    bare.git("config", "core.hooksPath", ".githooks")
    bare.put(".githooks/pre-commit", "#!/bin/sh\n")
    assert "Make it executable" in bare.harness("init")


def test_a_users_hooks_path_that_is_set_later_is_noticed(bare, monkeypatch):
    monkeypatch.setenv("HOME", str(bare.home))
    install(bare)
    bare.git("config", "--global", "core.hooksPath", str(bare.home / "hooks"))
    assert not is_hooked(bare)


def test_on_a_real_host_an_edit_is_formatted_and_the_commit_meets_the_gate_before_husky_is_set_up(tooled, stage):
    tooled.put("pyproject.toml", "[tool.black]\n")
    tooled.put(".husky/pre-commit", "true\n")
    driver = stage.install(BAN, "format_on_edit=true")
    tooled.git("config", "core.hooksPath", ".husky/_")
    moves = [write("src/a.py", "print( 1 )"), shell("git add -A && git commit -m x"), say("Stopped.")]
    run = driver.run("Commit it", moves, unrestricted=True)
    assert (tooled.project / "src/a.py").read_text() == "print(1)\n"
    assert "src/a.py:1: use the logger" in run.seen()
