"""Hidden results and launchers, through commands, hooks and the real hosts."""

import pytest

from harness.test_bed.script import say, shell

HIDDEN = "sed -i s/a/b/ cart.py && make lint 2>&1 | tail -1"


@pytest.fixture
def hidden(agent):
    """A session whose linter failed, and then ran behind a filter that hid how it went."""
    agent.prompt("Tidy the cart")
    agent.log.shell("cat cart.py", "a = 1")
    agent.log.shell("make lint", "cart.py is untidy", "failed")
    agent.log.shell(HIDDEN, "")
    agent.stop("Tidied.")
    return agent


def test_the_audit_log_has_a_hidden_result_as_unknown_and_as_no_failure(hidden, shop):
    assert [call["outcome"] for call in shop.json("audit")] == ["ok", "failed", "unknown"]
    assert [call["summary"] for call in shop.json("audit", "--failed")] == ["make lint"]


def test_a_hidden_result_clears_no_failure_from_the_scratchpad(hidden):
    assert "a later run did not show its result: `make lint`" in hidden.pad


def test_an_edit_beside_a_hidden_result_still_counts(hidden, shop):
    assert [session["id"] for session in shop.json("sessions", "--file", "cart.py")] == [hidden.id]


def test_a_check_repeated_behind_a_filter_costs_no_point(agent, shop):
    agent.prompt("Tidy the cart")
    for _ in range(3):
        agent.log.shell("make lint | tail -1", "")
    agent.stop("Done.")
    assert shop.json("grade")["flags"] == []


def test_on_a_real_host_a_launcher_hides_nothing_and_a_filter_proves_nothing(stage):
    place = stage.scratch
    place.put("launch", '#!/bin/sh\nshift\nexec "$@"\n')
    place.put("Makefile", "lint:\n\t@test ! -e broken || { echo untidy; echo; false; } 2>&1\n")
    (place.project / "launch").chmod(0o755)
    driver = stage.install()
    place.harness("rule", "add", "--command", "git tag banned", "--because", "THE-BAN")
    place.harness("rule", "add", "--before", "git branch", "--require", "make lint", "--because", "CI")
    script = [
        shell("./launch proxy git tag banned"),
        shell("./launch proxy echo git tag banned"),
        shell("touch broken; make lint 2>/dev/null | tail -1"),
        shell("git branch shipped/filtered"),
        shell("rm broken; ./launch proxy make lint && git branch shipped/launched"),
        say("Done."),
    ]
    run = driver.run("Ship it", script, unrestricted=True)
    assert "THE-BAN" in run.seen(1)
    assert [call["outcome"] for call in place.json("audit")] == ["denied", "ok", "unknown", "denied", "ok"]
    assert place.git("for-each-ref", "--format=%(refname)", "refs/tags", "refs/heads/shipped").split() == [
        "refs/heads/shipped/launched"
    ]
