"""The page is used while a real host is in the middle of a turn."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from harness.test_bed.script import say, shell
from tests.web.made_up import ban
from tests.web.support import Visitor, serving

PROMPTS = ["Why does checkout give ERR_PAY_4711?", "Mend the cart"]


def test_a_running_session_is_found_and_read_and_goes_on(stage, browser):
    host = stage.install()
    ban(stage.scratch, "git clean", "It loses work")
    is_waiting = Event()
    was_read = Event()

    def script():
        yield say("The gateway wants whole pennies.")
        yield shell("git clean -fdx")
        yield shell("python3 -c 'raise ValueError(4711)'")
        is_waiting.set()
        was_read.wait()
        yield say("The cart is mended.")

    with serving(stage.scratch) as address, ThreadPoolExecutor() as pool:
        run = pool.submit(host.run, PROMPTS, script(), unrestricted=True)
        run.add_done_callback(lambda _: is_waiting.set())
        try:
            is_waiting.wait()
            assert not run.done(), run.result()
            visitor = Visitor(browser, address).open("/").search("ERR_PAY_4711")
            visitor.follow("Read the whole turn").follow("The whole session").reload_until("ValueError: 4711")
            assert visitor.texts(".asked") == PROMPTS
            assert visitor.texts(".rule") == ["Rule no-wipe, on command git clean: It loses work"]
        finally:
            was_read.set()
        run.result()
        visitor.reload_until("The cart is mended.")
        assert visitor.texts(".answer") == ["The gateway wants whole pennies.", "The cart is mended."]
        assert visitor.text("#calls h2") == "Calls 2, newest first"


def test_a_real_hosts_refusal_is_the_rules_hit_and_leads_to_its_call(stage, browser):
    host = stage.install()
    ban(stage.scratch, "git clean", "It loses work")
    host.run(["Tidy up"], [shell("git clean -fdx"), say("I may not.")], unrestricted=True)
    with serving(stage.scratch) as address:
        visitor = Visitor(browser, address).follow("Rules")
        assert "It loses work" in visitor.text()
        visitor.follow("1 hit").follow("git clean -fdx")
        assert visitor.texts("#calls td code")[0] == "git clean -fdx"
        assert visitor.texts("#calls td .bad") == ["denied"]
