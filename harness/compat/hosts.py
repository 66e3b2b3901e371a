"""Earlier names in `harness.hosts`."""

from collections.abc import Callable
from typing import Protocol

from harness.base import jsonl, steps
from harness.base.shapes import Json, Step
from harness.hosts import events, parsing, protocol, wire
from harness.hosts.claude import counts as claude_counts
from harness.hosts.claude import transcript as claude_transcript
from harness.hosts.codex import calls as codex_calls
from harness.hosts.codex import counts as codex_counts
from harness.hosts.codex import raw_calls
from harness.hosts.codex import transcript as codex_transcript
from harness.hosts.shapes import Acceptance, CodexState, ParserState, Question, Revealed, Target
from harness.session import gist


class Event(events.Event):
    def __init__(self, host: str, payload: Json) -> None:
        super().__init__(host)
        wire.fill_event(self, payload)


class Transcript(protocol.Parser, Protocol):
    def steps(self, row: Json, state: Json) -> list[Step]: ...


def prompt_step(text: str) -> Json:
    whole = parsing.whole_prompt(text)
    return {"kind": "prompt", "text": gist.prompt_line(whole["text"]), "chars": len(text)}


def reply_step(text: str) -> Json:
    whole = parsing.whole_reply(text)
    step = {"kind": "reply", "text": gist.reply_gist(whole["text"]), "chars": len(text)}
    if announced := gist.announced_next(whole["text"]):
        step["next"] = announced
    return step


def changed_facts(state: Json, facts: Revealed) -> list[Step]:
    return parsing.update_facts(_parser_state(state), facts)


def remember(state: Json, shelf: str, key: str, value: object) -> None:
    parsing.keep(state.setdefault(shelf, {}), key, value)


def is_repeat(state: Json, key: str) -> bool:
    return not parsing.admit_once(_parser_state(state), key)


def _parser_state(saved: Json) -> ParserState:
    blank: ParserState = {"facts": steps.session(), "labels": {}, "recent": {}}
    state = parsing.fill_in(saved, blank)
    parsing.fill_in(saved["facts"], steps.session())
    return state


def _row_by_row(parser: protocol.Parser) -> Callable[[Json, Json], list[Step]]:
    return lambda row, state: parser.row_reader(state)(row)


def _with_id(count_in: Callable[[Json], Step | None], count_id: Callable[[Json], str]) -> Callable[[Json], Json | None]:
    def count_of(row: Json) -> Json | None:
        step = count_in(row)
        return {**step, "id": count_id(row)} if step else None

    return count_of


def _of_item(end: Callable[[Json, CodexState], list[Step]]) -> Callable[[Json, Json], list[Step]]:
    return lambda item, state: end(item, codex_transcript.load_state(state))


def _of_payload(handle: Callable[[Json, CodexState], list[Step]]) -> Callable[[Json, Json], list[Step]]:
    return lambda payload, state: handle(payload, codex_transcript.load_state(state))


MOVED = {"harness.hosts.event": "harness.hosts.events"}
NAMES: dict[str, dict[str, object]] = {
    "harness.hosts.event": {
        "EVENTS": wire.EVENT_TITLES,
        "Event": Event,
        "text_at": jsonl.text_at,
        "object_at": jsonl.object_at,
        "number_at": jsonl.number_at,
        "joined_text": wire.joined_text,
        "standard_output": wire.standard_output,
    },
    "harness.hosts.setup": {"Acceptance": Acceptance, "Question": Question, "Target": Target},
    "harness.hosts.protocol": {"Transcript": Transcript},
    "harness.hosts.parsing": {
        "prompt_step": prompt_step,
        "reply_step": reply_step,
        "changed_facts": changed_facts,
        "remember": remember,
        "is_repeat": is_repeat,
    },
    "harness.hosts.claude.transcript": {"steps": _row_by_row(claude_transcript)},
    "harness.hosts.claude.counts": {"count_of": _with_id(claude_counts.count_in, claude_counts.count_id)},
    "harness.hosts.codex.transcript": {"steps": _row_by_row(codex_transcript)},
    "harness.hosts.codex.counts": {"count_of": _with_id(codex_counts.count_in, codex_counts.count_id)},
    "harness.hosts.codex.calls": {
        "command_ended": _of_item(codex_calls.end_command),
        "patch_ended": _of_item(codex_calls.end_patch),
        "mcp_ended": _of_item(codex_calls.end_mcp_call),
        "raw_call": _of_payload(raw_calls.begin),
        "raw_output": _of_payload(raw_calls.settle),
    },
}
