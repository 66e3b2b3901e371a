"""The rows of the benchmark's first table: what each runs, on what input, and its target."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness import hosts
from harness.base import Json
from harness.hosts.events import EventName
from harness.test_bed import transcripts
from harness.test_bed.bench import data, past_sessions
from harness.test_bed.bench.timing import Job
from harness.test_bed.builder import Builder, new_id
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import expect
from harness.test_bed.stage import DRIVERS


@dataclass(frozen=True)
class Hook:
    event: EventName
    target: float | None  # in multiples of the floor
    next_payload: Callable[[Builder], Json]
    remark: str = ""


def _start(log: Builder) -> Json:
    new_session = transcripts.begin(log.host, log.path.with_name("new.jsonl"), new_id(), log.cwd)
    return new_session.start_payload()


def _prompt(log: Builder) -> Json:
    return log.prompt_payload("Why does the refund webhook retry twice after word77 fails?")


def _command(log: Builder) -> Json:
    return log.shell_payload("cd src && pytest -q 2>&1 | tail")


def _edit(log: Builder) -> Json:
    return log.edit_payload(f"{log.cwd}/src/cart/m{random.randrange(10_000)}.py")


def _stop_after_a_turn(log: Builder) -> Json:
    log.turn(random.randrange(100))
    return log.stop_payload("The totals add up now. All twelve tests pass.")


def _stop_after_a_refusal(log: Builder) -> Json:
    log.prompt("Ship it").shell(data.OFTEN_ACCEPTED, "", "refused").reply("Not pushed.")
    return log.stop_payload("Not pushed.")


def _compact_after_a_turn(log: Builder) -> Json:
    log.turn(random.randrange(100))
    return log.payload()


def _end(log: Builder) -> Json:
    return log.payload()


HOOKS = {
    "start": Hook("session-start", 3, _start),
    "prompt": Hook("user-prompt-submit", 2.2, _prompt),
    "command": Hook("pre-tool-use", 1.8, _command, ", a command"),
    "edit": Hook("pre-tool-use", 1.8, _edit, ", a first edit"),
    "format": Hook("post-tool-use", None, _edit, ", nothing to format"),
    "stop": Hook("stop", 2.6, _stop_after_a_turn),
    "refusal": Hook("stop", 2.6, _stop_after_a_refusal, ", after a refused call"),
    "compact": Hook("pre-compact", 6, _compact_after_a_turn),
    "end": Hook("session-end", None, _end),
}
SEARCH = "search"
HISTORY = "history"
NAMES = (*HOOKS, SEARCH, HISTORY)
_HISTORY_TARGETS = {"usual": 7, "stated": 20}


def begin_session(place: Scratch, host: str, transcript_bytes: int) -> Builder:
    """Return a long session that harness has caught up with, since the first catch-up is not the usual path."""
    log = transcripts.begin(host, place.folder / f"{host}.jsonl", f"{host}-session", place.project)
    log.grow_to(transcript_bytes)
    if host not in hosts.USUAL:
        place.harness("init", "--yes", "--set", f"hosts={[*hosts.USUAL, host]}")
        place.variables |= log.hook_variables()
    first = _hook_job(place, log, HOOKS["prompt"])
    done = place.run(*first.command, stdin=first.prepare())
    expect(done.returncode == 0, f"the first hook failed: {done.stderr}")
    place.harness("status", "--session", log.session)
    return log


def jobs(place: Scratch, log: Builder, names: Sequence[str], size_name: str = "usual") -> dict[str, Job]:
    """Return the job of each named row, in the table's order."""
    every = {name: _hook_job(place, log, hook) for name, hook in HOOKS.items()}
    question = "why does the refund webhook retry word77?"
    harness = str(place.launchers / "harness")
    every[SEARCH] = Job("`recall --deep`", 20, [harness, "recall", "--deep", question])
    every[HISTORY] = Job("`search`", _HISTORY_TARGETS[size_name], [harness, "search", past_sessions.QUESTION])
    return {name: job for name, job in every.items() if name in names}


def _hook_job(place: Scratch, log: Builder, hook: Hook) -> Job:
    title = hosts.facts(log.host).EVENT_TITLES[hook.event]
    command = DRIVERS[log.host](place).hook_command(hook.event)
    return Job(title + hook.remark, hook.target, command, lambda: json.dumps(hook.next_payload(log)))
