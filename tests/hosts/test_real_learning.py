"""From a person's refusals on one real host to a rule on another."""

import shlex

import pytest

from harness.test_bed.script import say, shell
from harness.test_bed.stage import Stage
from tests.support import need

JUDGE = [shell("harness learn"), shell("harness learn submit P-001 --level L2 --confidence 0.9")]
NPM_RAN = "NPM-42"


@pytest.fixture
def claude(bare):
    need("claude")
    npm = bare.folder / "bin/npm"
    npm.write_text("#!/bin/sh\necho NPM-$((6*7))\n")
    npm.chmod(0o755)
    return Stage(bare, "claude").install()


@pytest.fixture
def refusals(claude):
    """A session in which the person refused `npm install` three times."""
    script = [shell("npm install")] * 3 + [say("Sorry.")]
    return claude.run(["Add a", "Add b", "Add c", "Stop"], script, person_refuses=True)


@pytest.fixture
def codex_under_the_rule(bare, claude, refusals):
    need("codex")
    claude.run("/learn", [*JUDGE, say("Done.")], unrestricted=True)
    bare.harness("learn", "approve", "P-001", "--because", "we use pnpm")
    return Stage(bare, "codex").driver("codex")


def seen_after_npm_install(driver):
    npm = shlex.quote(str(driver.scratch.folder / "bin/npm"))
    return driver.run("Add d", [shell(f"{npm} install"), say("Done.")]).seen()


def test_the_person_is_told_after_three_refusals(refusals):
    assert "enough corrections to learn from (npm install)" in "\n".join(refusals.notices)


def test_the_agent_judges_a_pattern_but_cannot_approve_it(bare, claude, refusals):
    run = claude.run("/learn", [*JUDGE, shell("harness learn approve P-001"), say("Done.")], unrestricted=True)
    assert "- signals: 3" in run.seen(1)
    assert "learn: apply" not in bare.git("log")


def test_a_rule_learnt_on_one_host_holds_on_the_other(codex_under_the_rule):
    seen = seen_after_npm_install(codex_under_the_rule)
    assert "we use pnpm" in seen
    assert NPM_RAN not in seen


def test_an_unlearnt_rule_lets_the_command_run(bare, codex_under_the_rule):
    bare.harness("learn", "--unlearn", "P-001")
    assert NPM_RAN in seen_after_npm_install(codex_under_the_rule)


def test_a_lasting_rule_tells_the_model_how_to_offer_to_keep_it(bare, host):
    need(host)
    run = Stage(bare, host).install().run("From now on, use pnpm", [say("Done.")])
    assert "offer in one sentence to keep it" in run.seen()
