"""A project with a past, which the browser's tests share and do not change."""

from harness.base import clock
from harness.guard import rule_book
from tests.session.past import imported, past
from tests.support import Agent, init_in_process, keep_only_story, plant

SCRIPT = "<script>document.title='RAN'</script>"
LONG_WORD = "x" * 300
PAYMENT = "aaaa1111-0000-4000-8000-00000000cafe"
TAXES = "aaaa2222-0000-4000-8000-00000000beef"
CHAT = "bbbb3333-0000-4000-8000-000000003333"
FADED = "cccc4444-0000-4000-8000-000000004444"
GUARDED = "dddd5555-0000-4000-8000-000000005555"


def ban(place, command, because):
    """Add a rule with the id `no-wipe`."""
    rule = rule_book.make("command", command, because, warn=False, rule_id="no-wipe")
    with (place.project / ".harness/rules.jsonl").open("a") as file:
        file.write(rule_book.line_of(rule))


def fill(place):
    init_in_process(place)
    place.commit("Add harness")
    chat = past(place, "claude", CHAT, days_old=3).prompt("Is a cart a basket?").reply("It is.")
    faded = past(place, "claude", FADED, days_old=200).prompt("Rename the coupons").shell("ls src").reply("Renamed.")
    imported(place, _payment(place), _taxes(place), chat, faded)
    _memory(place)
    _guarded(place)
    place.harness("learn")
    keep_only_story(place, FADED)


def _payment(place):
    log = past(place, "claude", PAYMENT, days_old=2, branch="fix/pennies")
    log.prompt("Why does checkout give ERR_PAY_4711?").shell("cat src/cart.py", "TOTAL = 0")
    log.shell("pytest -q", "FAILED tests/test_pay.py::test_total - AssertionError: 1999.5\n1 failed", "failed")
    log.reply("The gateway wants whole pennies.", 40_000)
    log.time = clock.ago(clock.DAY)  # a night's pause
    log.prompt("Round the total before it is sent").edit("src/cart.py")
    log.reply("Rounded. Committing.", 50_000)
    log.shell('git commit -m "Round totals to pennies"', "[fix/pennies 1a2b3c4] Round totals to pennies")
    log.shell('gh pr create --title "Send whole pennies" --body "Rounds."', "https://example.com/shop/shop/pull/7")
    return log.reply("Totals are rounded now. Shall I add a test for refunds?", 60_000)


def _taxes(place):
    log = past(place, "codex", TAXES, days_old=40)
    for number in range(1, 31):
        log.prompt(f"Check the tax table of region {number}")
        for part in range(4):
            log.shell(f"grep rate taxes/{number}-{part}.csv", "rate 5")
        log.reply(f"Region {number} needs whole pennies too.")
    return log


def _guarded(place):
    """A session that hooks saw, with markup and a very long word wherever text can be."""
    ban(place, "git clean", f"It loses work {SCRIPT}")
    agent = Agent(place, session=GUARDED)
    agent.start()  # which moves the old entries to the archive
    agent.prompt(f"Fix {SCRIPT} {LONG_WORD}")
    agent.before_shell("git clean -fdx")
    for _ in range(3):
        agent.log.shell(f'npm install "{SCRIPT}"', "", "refused").reply("Stopped.", 300_000)
    agent.log.compact(367_000, 4000).shell("cat .claude/skills/recall/SKILL.md")
    agent.log.shell(f'make "{SCRIPT}" {LONG_WORD}', f"error: {SCRIPT} {LONG_WORD}", "failed")
    agent.stop(f"Fixed {SCRIPT}")


def _memory(place):
    for number in range(60):
        plant(place, "observation", f"Old finding {number}", days_old=100 + number)
    plant(place, "decision", "Write small commits", days_old=90, always=True)
    plant(place, "failure", "The legacy exporter hangs", files=["src/gone.py"])
    plant(place, "observation", f"Note {SCRIPT} {LONG_WORD}", details=SCRIPT, files=[SCRIPT], session=GUARDED)
    plant(place, "decision", "Prices are whole pennies", details="Floats drift.\nThe gateway agrees.", session=PAYMENT)
