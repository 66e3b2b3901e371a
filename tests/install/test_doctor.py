import json
import os
import re
import shlex
import sys

import pytest

from harness.project import PACKAGE
from harness.test_bed.driver import NO_MODEL
from harness.test_bed.script import say
from harness.test_bed.stage import DRIVERS
from tests.support import Agent, expect_hook_error, init_in_process


@pytest.fixture
def hostless(shop):
    """An install with no host on PATH, so that doctor starts none."""
    for name in DRIVERS:
        (shop.folder / "bin" / name).unlink(missing_ok=True)
    return shop


def problems(place, **variables):
    done = place.attempt("doctor", "--json", **variables)
    report = json.loads(done.stdout)
    assert done.returncode == (1 if report["problems"] else 0)
    assert all(each["fix"] for each in report["problems"])
    return "\n".join(each["what"] for each in report["problems"])


def edit(place, path, old, new):
    place.put(path, (place.project / path).read_text().replace(old, new))


def faults(place, **variables):
    """Return the step for each problem, but for those of a host that is absent."""
    report = json.loads(place.attempt("doctor", "--json", **variables).stdout)
    return {each["what"]: each["fix"] for each in report["problems"] if "not on PATH" not in each["what"]}


def follow(place, step, **variables):
    """Run the first command that the step names."""
    words = shlex.split(re.search("`((?:harness|chmod) .*?)`", step)[1])
    if words[0] == "harness":
        place.harness(*words[1:], **variables)
    else:
        place.run(*words)


@pytest.mark.parametrize(
    ("harm", "finding"),
    [
        (
            lambda p: edit(p, "constitution.md", "mcp_servers = []", 'mcp_servers = ["github"]'),
            "Behind the constitution",
        ),
        (lambda p: (p.launchers / "harness-hook").unlink(), "harness-hook is missing"),
        (lambda p: (p.launchers / "harness-hook").chmod(0o644), "harness-hook cannot be run"),
        (lambda p: edit(p, str(p.launchers / "harness"), "\npython=", "\npython=/gone"), "points nowhere"),
        (lambda p: edit(p, str(p.launchers / "harness-hook"), "\npython=", "\npython=/gone"), "different environments"),
        (lambda p: (p.project / ".git/hooks/pre-commit").unlink(), "does not run the commit gate"),
        (lambda p: edit(p, ".git/hooks/pre-commit", "\n[", "\n# ["), "does not run the commit gate"),
        (lambda p: edit(p, ".harness/scripts/lint-bans.sh", "exec", "true"), "lint-bans.sh has changed"),
        (lambda p: p.put(".harness/scripts/lint-bans.sh", ""), "lint-bans.sh has changed"),
        (lambda p: [copy.unlink() for copy in list(p.home.rglob("lint-bans.sh"))], "lint-bans.sh is not approved"),
        (lambda p: p.harness("pause"), "paused"),
        (lambda p: p.harness("uninstall", "--me"), "uninstalled harness here for yourself"),
        (lambda p: p.run("rm", "-r", ".harness"), ".harness/ is missing"),
    ],
)
def test_the_command_that_doctor_names_ends_the_fault(hostless, harm, finding):
    harm(hostless)
    [step] = [step for what, step in faults(hostless).items() if finding in what]
    follow(hostless, step)
    assert faults(hostless) == {}


@pytest.mark.parametrize(
    ("harm", "finding"),
    [
        (lambda p: edit(p, "constitution.md", "disable", "disabel"), "Did you mean disable?"),
        (lambda p: p.git("add", "--force", ".harness/state/installed.json"), "Git tracks personal files"),
        (lambda p: p.put(".harness/memory/decisions.jsonl", "{}\n\n{oops\n"), "do not parse: 3"),
        (lambda p: p.put(".harness/learning/ledger.json", "{"), "ledger.json is corrupt"),
    ],
)
def test_a_fault_to_mend_by_hand_is_named(hostless, harm, finding):
    harm(hostless)
    assert finding in problems(hostless)


def test_a_hooks_folder_that_init_leaves_alone_gets_a_step_by_hand(hostless):
    hook = hostless.home / "hooks/pre-commit"
    hook.parent.mkdir()
    hostless.git("config", "core.hooksPath", str(hook.parent))
    [step] = faults(hostless).values()
    assert step.startswith(f"Make {hook} executable")
    hook.write_text("#!/bin/sh\n" + step.split("\n")[1])
    hook.chmod(0o755)
    assert faults(hostless) == {}


def test_a_user_level_launcher_is_renewed_without_wiring_the_repository(bare):
    for name in DRIVERS:
        (bare.folder / "bin" / name).unlink(missing_ok=True)
    bare.harness("init", "--global")
    (bare.launchers / "harness-hook").unlink()
    follow(bare, *faults(bare).values())
    assert faults(bare) == {}
    assert bare.git("status", "--porcelain") == ""


@pytest.mark.parametrize("host", ["codex"])
def test_the_steps_for_a_local_install_beside_tracked_codex_files_end_in_hooks_that_fire(bare, stage):
    bare.put(".codex/hooks.json", '{"hooks": {}}')
    bare.put(".codex/config.toml", "# The team's own\n")
    bare.commit("The team's settings")
    assert "harness init --global" in bare.harness("init", "--local", "--host", "codex")
    driver = DRIVERS["codex"](bare)
    variables = driver.variables(NO_MODEL)
    follow(bare, *faults(bare, **variables).values(), **variables)
    driver.trust()
    driver.run("Hello", [say("Hi.")])
    assert faults(bare, **variables) == {}
    assert bare.git("status", "--porcelain") == ""


def test_an_sqlite_without_full_text_search_is_named(hostless):
    hostless.put(
        "../site/sitecustomize.py",
        "import sqlite3\n"
        "connect = sqlite3.connect\n"
        "def without_fts(*arguments, **options):\n"
        "    database = connect(*arguments, **options)\n"
        "    database.set_authorizer(lambda action, *_: int(action == sqlite3.SQLITE_CREATE_VTABLE))\n"
        "    return database\n"
        "sqlite3.connect = without_fts\n",
    )
    search_path = f"{hostless.folder}/site:{os.path.dirname(PACKAGE)}"
    assert "lacks FTS5" in hostless.run(sys.executable, "-m", "harness", "doctor", PYTHONPATH=search_path).stdout


def test_copies_that_cannot_be_kept_are_named(hostless):
    hostless.run("rm", "-rf", ".git/harness/.harness")
    hostless.put(".git/harness/.harness", "a file in the folder's place")
    hostless.harness("remember", "Staging resets on Mondays")
    assert "`git clean -x` could delete them" in hostless.attempt("doctor").stdout


def test_a_fresh_install_lacks_only_its_hosts(hostless):
    assert problems(hostless) == "Claude Code: `claude` is not on PATH.\nCodex: `codex` is not on PATH."


@pytest.fixture
def driver(stage):
    """Each real host in turn, wired but not yet trusted."""
    init_in_process(stage.scratch, "--host", stage.host)
    return DRIVERS[stage.host](stage.scratch)


def test_a_host_that_does_not_trust_us_says_so(bare, driver):
    assert "not trusted" in problems(bare, **driver.variables(NO_MODEL))


def test_hooks_that_never_fired_are_named(bare, driver):
    driver.trust()
    assert "Never fired: SessionStart" in problems(bare, **driver.variables(NO_MODEL))


def test_after_one_turn_the_report_shows_what_fired(bare, driver):
    driver.trust()
    driver.run("Hello", [say("Hi.")])
    text = bare.harness("doctor", **driver.variables(NO_MODEL))
    lines = {line.split()[0]: line for line in text.split("\n") if line.startswith("  ")}
    assert "| [harness] Memory of" in text
    assert "No problem found." in text
    assert "took" in lines["Stop"]
    assert "never fired" in lines["PreCompact"]


@pytest.mark.not_on("copilot", reason="it has another form, which tests/hosts/test_copilot_*.py tests")
def test_a_hooks_file_that_the_host_skips_is_named(bare, host, driver):
    old, new, finding = {
        "claude": ('"hooks": {', '"hooks": {"PreCompaction": [],', "PreCompaction"),
        "codex": ('"timeout": 3', '"timeout": 2', "skipped in silence: session-end"),
    }[host]
    driver.trust()
    edit(bare, driver.hooks_file, old, new)
    assert finding in problems(bare, **driver.variables(NO_MODEL))


@pytest.fixture
def after_hook_error(hostless):
    expect_hook_error(hostless, "not a JSON object")
    hostless.run("sh", "-c", Agent(hostless).command("stop"), stdin="oops")
    return hostless


def test_a_hook_error_is_a_problem(after_hook_error):
    assert "not a JSON object" in problems(after_hook_error)


def test_clear_forgets_hook_errors(after_hook_error):
    report = json.loads(after_hook_error.attempt("doctor", "--clear", "--json").stdout)
    assert report["errors"] == []
