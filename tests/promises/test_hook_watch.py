"""A hook hides its own failures from the host. These show that it cannot hide them from the tests."""

import pytest

from harness.hosts.events import EVENTS
from tests.support import Agent, configure, expect_hook_error, hook_errors, init_in_process, tree, watched_place

Failed = pytest.fail.Exception


def break_hooks(place, statement):
    """Run `statement` in every hook, just before its main function."""
    launcher = place.launchers / "harness-hook"
    launcher.write_text(launcher.read_text().replace("; main()", f"; {statement}; main()"))


@pytest.mark.parametrize("event", EVENTS)
def test_a_handler_that_raises_fails_the_test(shop, event):
    configure(shop, "format_on_edit=true")
    module = f"harness.hooks.{event.replace('-', '_')}"
    break_hooks(shop, f"import {module} as hook; hook.handle = lambda _: 1 / 0")
    with pytest.raises(Failed, match="ZeroDivisionError"):
        Agent(shop, "codex").fire(event)
    expect_hook_error(shop, "ZeroDivisionError")


def test_a_hook_that_cannot_be_imported_fails_the_test(agent, shop):
    break_hooks(shop, "import missing_module")
    with pytest.raises(Failed, match="crashed with exit code 1"):
        agent.start()


def test_a_hook_that_leaves_in_silence_fails_the_test_even_after_a_good_run(agent, shop):
    agent.stop()
    break_hooks(shop, "sys.exit(0)")
    with pytest.raises(Failed, match="never ran"):
        agent.stop()


def test_an_error_logged_outside_fire_fails_at_teardown():
    with pytest.raises(Failed, match="not a JSON object"), watched_place() as place:
        init_in_process(place)
        expect_hook_error(place, "some other error")
        place.run(place.launchers / "harness-hook", "claude", "stop", stdin="oops")


def test_an_expected_error_passes_and_can_be_read(shop):
    expect_hook_error(shop, "no session id")
    Agent(shop).fire("stop", session_id="")
    assert hook_errors(shop) == ["The host's payload has no session id."]


def test_the_fixtures_init_leaves_nothing_for_the_real_one_to_do(shop):
    before = tree(shop.folder)
    shop.harness("init", "--yes")
    assert tree(shop.folder) == before
