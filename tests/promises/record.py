"""Writes `released/`. It was run once, by the Python of an environment in which commit 5bc2676 is installed:

    python -m tests.promises.record

from a folder that holds this `tests/` and no `harness/`, with both hosts on PATH. So it uses that commit's names, and
not `tests/support.py`. Never record to make a test pass: what is recorded is the promise.
"""

import importlib.util
import json
import sys

from harness import clock, hosts, jsonl
from harness.memory import entries
from harness.test_bed import scratch
from harness.test_bed.transcripts import Transcript
from tests.promises import answers, interface, listings, names, stored, with_hosts

_SLOTS = (
    "project_name=shop",
    "archive_after_days=36500",  # so that the answers stay the same as the dates grow old
    "format_on_edit=true",
    "anti_flag_rules=[{pattern='print\\(', why='use the logger'}]",
)


class _Session:
    def __init__(self, place, host, session_id):
        self.place = place
        self.host = host
        self.id = session_id
        self.log = Transcript(host, stored.transcript(place, session_id), session_id, place.project)

    def fire(self, event, **fields):
        payload = {"session_id": self.id, "transcript_path": str(self.log.path), "cwd": str(self.place.project)}
        launcher = self.place.launchers / "harness-hook"
        self.place.run(launcher, self.host, event, stdin=json.dumps(payload | fields)).check_returncode()

    def harness(self, *arguments):
        self.place.harness(*arguments, **{hosts.facts(self.host).SESSION_VARIABLE: self.id})

    def shell(self, command, output="", outcome="ok"):
        self.log.shell(command, output, outcome)
        self.fire("pre-tool-use", tool_name="Bash", tool_input={"command": command}, tool_use_id=self.log.last_call)

    def work(self, task, refused):
        self.fire("session-start", source="startup")
        self.fire("user-prompt-submit", prompt=task)
        self.log.prompt(task)
        self.shell("cat .claude/skills/recall/SKILL.md")
        self.shell("cat .claude/skills/review/SKILL.md")
        self.shell("git push --force", outcome="denied")
        self.shell(refused, outcome="refused")
        self.shell(refused, outcome="refused")
        self.log.edit("src/cart.py")
        self.shell("pytest -q", "1 failed", "failed")
        self.harness("scratchpad", "--objective", task, "--next", "Round once", "--context", f"Seen on {self.host}")
        self.harness("log", "tdd", "--phase", "red", "--status", "pass" if self.host == "claude" else "fail")
        self.log.reply("One test still fails.", 42_000)
        self.fire("stop", last_assistant_message="One test still fails.")
        self.fire("session-end")


def _write_notes(place):
    fields = {"summary": "Magic links broke", "details": "Behind the proxy", "feature": "login", "source": "manual"}
    old = entries.make("failure", fields | {"files": [], "tags": []}, ts=clock.ago(90 * clock.DAY))
    jsonl.append(str(place.project / ".harness/memory/sessions/recall/observations.jsonl"), [old])
    place.harness("archive")
    first = place.json("remember", "Prices are floats", "--kind", "decision")["id"]
    cents = ("Prices are integer cents", "--details", "Rounding lost money", "--file", "src/**", "--tag", "money")
    place.harness("remember", *cents, "--kind", "decision", "--supersedes", first)
    place.harness("remember", "Review on Fridays", "--kind", "decision", "--personal")
    place.harness("remember", "The 验证 page is slow", "--feature", "login")
    place.harness("remember", "Retries double the charge", "--kind", "failure")
    place.harness("forget", place.json("remember", "Floats are fast enough")["id"])


def _use(place):
    """Use most of what stores anything."""
    place.harness("init", "--yes")
    _write_notes(place)
    place.put(".harness/scripts/precommit-typecheck.sh", "#!/bin/sh\n! grep -r UNTYPED src\n")
    place.harness("init", "--yes", *(word for slot in _SLOTS for word in ("--set", slot)))
    place.put(".harness/evals/routing.jsonl", '{"prompt": "Review this change", "expect": "review"}\n')
    place.harness("rule", "add", "--command", "git push --force", "--because", "history is shared")
    place.commit("Add harness")
    for host, session_id in stored.GONE.items():
        session = _Session(place, host, session_id)
        session.work(f"Fix the VAT of the {host} cart", "npm install")
        session.harness(
            "handoff", "--focus", "VAT", "--next", "Round", "--decision", "Per line", "--problem", "Refunds"
        )
        place.harness("grade", session_id)
        session.log.path.unlink()
    place.harness("learn")
    place.harness("learn", "submit", "P-001", "--level", "L2", "--confidence", "0.9")
    place.harness("learn", "approve", "P-001", "--because", "we use pnpm")
    for host, session_id in stored.KEPT.items():
        _Session(place, host, session_id).work(f"Add refunds to the {host} cart", "docker compose down")
    place.harness("learn")


def main():
    if importlib.util.find_spec("harness.compat"):
        sys.exit("This is not the released build.")
    listings.write("names", names.listing())
    listings.write("commands", interface.commands())
    listings.write("slots", interface.slots())
    with scratch.fresh() as place:
        _use(place)
        stored.pack(place)
        listings.write("routes", interface.routes(place))
        listings.write("hooks", interface.hook_commands(place))
        given = {question: answers.ask(place, question) for question in answers.QUESTIONS}
        (listings.RELEASED / "answers.json").write_text(json.dumps(given, indent=1) + "\n")
        listings.write("json-keys", interface.json_keys(place))
    with scratch.fresh() as place:
        listings.write("json-keys-with-hosts", with_hosts.json_keys(place))


if __name__ == "__main__":
    main()
