"""How `v0_2/` was made. It runs on that release's code, never on today's:

    git worktree add /tmp/release RELEASE && cp -r tests/promises /tmp/release/tests
    cd /tmp/release && python -m tests.promises.recipe  # with codex on the PATH

The transcripts are made up. Everything else was written by the release's own hooks and commands.
"""

import json
import os
import time

from harness import hosts
from harness.base import clock
from harness.test_bed import transcripts
from harness.test_bed.scratch import Scratch
from tests import forked
from tests.promises import interface, packing, used
from tests.promises.used import FORGOTTEN, FORKS, IMPORTED, LIVE, PASSWORD, ROW_ONLY, UNSAVED, VISITS, Session

GRANT = f"mysql -e \"CREATE USER shop IDENTIFIED BY '{PASSWORD}'\""


def use(place):
    _install(place)
    _take_notes(place)
    _leave_only_a_row(place)
    _import_sessions(place)
    for host in hosts.NAMES:
        _work(Session(place, host, LIVE[host]))
    _fork_a_live_session(place)
    _work_without_a_transcript(place)
    _forget_a_session(place)
    place.commit("Add refunds")
    _learn(place)
    for session_id in (*LIVE.values(), IMPORTED["claude"]):
        place.harness("grade", session_id)
    place.harness("search", "refunds")  # builds the index
    _visit_another_repository(place)


def _install(place):
    never_archive = ("--set", "archive_after_days=36500")  # so that the answers do not change with age
    every_host = [word for host in hosts.NAMES for word in ("--host", host)]
    place.harness("init", "--yes", "--global", *every_host, *never_archive)
    place.harness("init", "--yes", *never_archive, "--set", f"hosts={json.dumps(list(hosts.NAMES))}")
    place.harness("rule", "add", "--global", "--command", "terraform destroy", "--because", "not from my laptop")
    place.harness("rule", "add", "--command", "git push --force", "--because", "history is shared")
    place.harness("rule", "add", "--path", "gen/**", "--warn", "--because", "run make proto instead")
    place.harness("rule", "add", "--before", "git tag", "--require", "make lint", "--because", "tags are built")
    place.harness("rule", "remove", place.json("rule", "add", "--command", "curl", "--because", "a mistake")["id"])
    place.commit("Add harness")


def _take_notes(place):
    floats = place.json("remember", "Prices are floats", "--kind", "decision")["id"]
    decision = ("--kind", "decision", "--file", "src/cart.py", "--supersedes", floats)
    place.harness("remember", "Prices are integer cents", *decision, "--details", "Floats lost a cent")
    place.harness("remember", "Retries double the charge", "--kind", "failure", "--tag", "payments")
    place.harness("forget", place.json("remember", "The staging database is slow")["id"])
    place.harness("remember", "--always", "Answer briefly")
    place.harness("remember", "--global", "--always", "Write British English")


def _earlier(place, host, session_id, days, branch="main"):
    path = used.transcript(place, host, session_id)
    return transcripts.begin(host, path, session_id, place.project, branch=branch, time=clock.ago(days * clock.DAY))


def _leave_only_a_row(place):
    log = _earlier(place, "claude", ROW_ONLY, days=120).prompt("Find out why magic links break in mail previews")
    log.edit("src/links.py").shell("pytest -q", "1 passed").reply("The preview used the link up. It now asks first.")
    place.harness("import", "--since", "200d")
    long_ago = time.time() - 120 * clock.DAY
    folder = place.project / ".harness/state/sessions" / ROW_ONLY
    for path in [folder, *folder.rglob("*")]:
        os.utime(path, (long_ago, long_ago))
    log.path.unlink()  # the next session's start removes the folder


def _import_sessions(place):
    topics = {"claude": "coupons", "codex": "invoices", "copilot": "shipping"}
    for days, (host, topic) in enumerate(topics.items(), 3):
        log = _earlier(place, host, IMPORTED[host], days, branch=f"feat/{topic}")
        log.prompt(f"Add {topic} to the shop, and make atomic commits").title(f"Add {topic}")
        log.edit(f"src/{topic}.py", new=True, text=f"def apply_{topic}(): ...")
        log.subagent(f"helper-of-{host}").shell(f"rg -n {topic} src").reply("Found them.", 500)
        log.shell("pytest -q", f"FAILED tests/test_{topic}.py::test_rounding\n1 failed", "failed")
        log.reply(f"The {topic} round the wrong way.", 150_000).compact(150_000, 20_000)
        log.prompt("Round half up").edit(f"src/{topic}.py").shell("pytest -q", "3 passed")
        log.shell(f"git commit -m 'Add {topic}'", f"[feat/{topic} 1a2b3c{days}] Add {topic}")
        log.reply(f"The {topic} now round half up.", 25_000)
        if host == "codex":
            log.fork(FORKS[host]).prompt("Try banker's rounding instead").edit("src/bankers.py").reply("Tried it.")
    place.harness("import")


def _run(agent, command, output="", outcome="ok"):
    """Put a command to the hook, and log it as the host would."""
    call_id = f"call-{agent.host}-{os.urandom(3).hex()}"
    agent.before_shell(command, call_id)
    agent.log.shell(command, output, outcome, call_id)


def _work(agent):
    host = agent.host
    agent.start()
    agent.prompt(f"Add refunds to the cart on {host}")
    agent.place.put("src/cart.py", f"TOTAL = 0  # refunds by {host}\n")
    agent.log.edit("src/cart.py")
    agent.before_edit("gen/api.py")
    _run(agent, "git push --force", "history is shared", "denied")
    _run(agent, "terraform destroy", "not from my laptop", "denied")
    _run(agent, "make lint", "All checks passed!")
    agent.log.subagent(f"reviewer-of-{host}").shell("rg -n refund src").reply("One caller.", 700)
    agent.log.refusal("npm install", "we use pnpm")
    agent.stop("Refunds are in the cart.", 160_000)
    agent.harness("log", "tdd", "--phase", "red", "--status", "fail" if host == "codex" else "pass")
    agent.fire("pre-compact", trigger="auto")
    agent.log.compact(160_000, 30_000)
    if host != "copilot":
        agent.start("compact")
    if host == "codex":
        agent.prompt(f"Set up the database user with {GRANT}")
        _run(agent, GRANT, "ERROR 1396 (HY000): Operation CREATE USER failed", "failed")
    agent.prompt("Now test the partial refunds")
    agent.log.shell("docker compose down", "", "refused")
    _run(agent, "pytest -q", "FAILED tests/test_refunds.py::test_partial\n1 failed, 4 passed", "failed")
    context = f"{GRANT} was refused" if host == "codex" else "Two tabs both succeed"
    agent.harness("scratchpad", "--next", f"Add the row lock on {host}", "--context", context)
    agent.harness("recall", agent.json("recall", "cents")[0]["id"])
    agent.stop("One test still fails.", 35_000)
    if host == "claude":
        agent.harness("handoff", "--focus", "Partial refunds", "--next", "Add the row lock", "--problem", "VAT")
    if host != "copilot":  # that one is still open
        agent.fire("session-end", reason="other")


def _fork_a_live_session(place):
    agent = Session(place, "claude", FORKS["claude"])
    parent = used.transcript(place, "claude", LIVE["claude"]).read_text()
    agent.log.path.write_text(parent.replace(f'"sessionId":"{LIVE["claude"]}"', f'"sessionId":"{agent.id}"'))
    agent.start("fork")
    agent.prompt("Try store credit in place of refunds")
    agent.log.edit("src/credit.py", new=True)
    agent.stop("Store credit works.")


def _work_without_a_transcript(place):
    agent = Session(place, "codex", UNSAVED)
    agent.log.path.unlink()
    agent.fire("session-start", source="startup", transcript_path=None)
    agent.fire("user-prompt-submit", prompt="Explain the loyalty points", transcript_path=None)
    agent.before_shell("cat src/points.py", transcript_path=None)
    agent.fire("stop", last_assistant_message="A point for each euro.", transcript_path=None)


def _forget_a_session(place):
    agent = Session(place, "claude", FORGOTTEN)
    agent.start()
    agent.prompt("Draft the takeover of Zanzibar Traders")
    agent.log.edit("notes/zanzibar.md")
    agent.stop("The Zanzibar draft is there.")
    place.harness("forget", "--session", FORGOTTEN)


def _learn(place):
    proposals = place.json("learn")["proposals"]
    place.harness("learn", "approve", next(each["id"] for each in proposals if "npm install" in each["proposal"]))


def _visit_another_repository(place):
    folder = used.visited(place)
    folder.mkdir()
    (folder / "README.md").write_text("A library.\n")
    place.git("init", "--quiet", "--initial-branch=main", cwd=folder)
    place.git("add", "--all", cwd=folder)
    place.git("commit", "--quiet", "--message", "Start the library", cwd=folder)
    place.harness("rule", "add", "--command", "make publish", "--because", "CI publishes", cwd=folder)
    for host, session_id in VISITS.items():
        agent = Session(place, host, session_id, cwd=folder)
        agent.start()
        agent.prompt(f"Find the leak in the tokenizer on {host}")
        agent.log.edit("tokenizer.py")
        _run(agent, "make publish", "CI publishes", "denied")
        agent.harness("scratchpad", "--next", f"Free the buffer on {host}")
        agent.stop("The tokenizer keeps its buffer.")
    agent.harness("remember", "The tokenizer is not thread-safe")
    place.harness("search", "tokenizer", cwd=folder)


if __name__ == "__main__":
    Scratch.attempt = forked.attempt
    with packing.empty_place() as original:
        use(original)
        packing.pack(original)
    used.record_answers()
    interface.record()
