"""Claude Code's transcript rows as steps."""

import os

from harness.base import Json, files, steps
from harness.base.jsonl import number_at, object_at, text_at
from harness.base.steps import Label, Step, TokensStep
from harness.hosts import parsing
from harness.hosts.claude import CLAUDE, calls, context, prompts
from harness.hosts.events import joined_text
from harness.hosts.parsing import Revealed
from harness.hosts.stream import Fork, fill_in

_LABEL_ROWS: dict[object, tuple[Label, str]] = {
    "ai-title": ("title", "aiTitle"),
    "custom-title": ("name", "customTitle"),
    "pr-link": ("pr-link", "prUrl"),
}
_NOTICES = ("<task-notification>", "<bash-notification>")
_HOSTS_OWN_AGENTS = ("acompact-", "aprompt_suggestion-", "aside_question-")  # their files repeat the parent's
_RECAP_HINT = "(disable recaps in /config)"
_NOISE = (b'{"type":"api-request', b'{"type":"call-started', b'{"type":"last-prompt', b'{"type":"file-history')
_UNNAMED = "sidechain"
_OWN_ROWS = -1
_MOST_CHARACTERS_A_TOKEN = 5


class Transcript(calls.Calls, prompts.Prompts):
    sidechain: bool | None = None  # whether this is a subagent's file; None before its first row
    counted: dict[str, int] = {}  # message id to the tokens counted for it
    partial: dict[str, int] = {}  # the messages whose count so far cannot be whole; the values mean nothing
    agents: dict[str, int] = {}  # a subagent's id to the total counted for it; -1 if its own rows were

    def __init__(self, saved: Json) -> None:
        """Release 0.1 left out what was empty, in its steps too."""
        super().__init__(saved)
        if saved["typed"]:
            fill_in(saved["typed"], steps.prompt())
        for call, *sequels in saved["pending"].values():
            parsing.complete_call(call)
            for sequel in sequels:
                sequel.update(steps.loaded(sequel))

    def recognises(self, row: Json) -> bool:
        return "sessionId" in row or (row.get("type") in ("user", "assistant") and "message" in row)

    def is_noise(self, line: bytes) -> bool:
        if line.startswith(_NOISE):
            return not (line.startswith(b'{"type":"last-prompt') and b'"rewound":true' in line)
        progress = line[:600].partition(b'"type":"progress","data":{"type":"')[2]
        if progress.startswith((b"hook_", b"bash_")) and line.startswith(b'{"parentUuid":"'):  # a first row tells more
            return True
        after_mark = line[:160].partition(b',"attachment":{"type":"')[2]
        attachment_type, closing_quote, _ = after_mark.partition(b'"')
        return bool(closing_quote) and not attachment_type.startswith((b"model", b"queued_command", b"hook_"))

    def history(self, ending: str = ".jsonl") -> list[str]:
        projects = f"{CLAUDE.home()}/projects"
        folders = [f"{projects}/{name}" for name in files.names(projects)]
        return [f"{folder}/{name}" for folder in folders for name in files.names(folder) if name.endswith(ending)]

    def subagents(self, path: str) -> dict[str, str]:
        found = {}
        for folder, _, names in os.walk(f"{path.removesuffix('.jsonl')}/subagents"):
            for name in sorted(names):
                agent = name.removeprefix("agent-").removesuffix(".jsonl")
                if name == f"agent-{agent}.jsonl" and not agent.startswith(_HOSTS_OWN_AGENTS):
                    found[agent] = f"{folder}/{name}"
        return found

    def fork_of(self, path: str) -> Fork:
        from harness.hosts.claude import forks  # needed once in a session

        return forks.fork_of(path)

    def read(self, row: Json) -> list[Step]:
        if self.facts["midway"] is None and "parentUuid" in row:
            self.facts["midway"] = bool(row["parentUuid"])
        is_conversation = row.get("type") in ("user", "assistant", "system", "attachment")
        found = self._conversation(row) if is_conversation else self._bookkeeping(row)
        self.thread["prompts"] += [step["kind"] for step in found].count("prompt")  # a rewind says how many it drops
        return found

    def _bookkeeping(self, row: Json) -> list[Step]:
        """Return the steps of a row that is no part of the conversation. Most only repeat prompts and calls."""
        kind = row.get("type")
        if kind in _LABEL_ROWS:
            label, key = _LABEL_ROWS[kind]
            return self.label_steps(label, text_at(row, key))
        if kind == "queue-operation":
            return self._notices(text_at(row, "content")) + self.queue_operation(row)
        if kind == "last-prompt" and row.get("rewound"):  # newer versions write this at once
            return prompts.rewound_to(text_at(row, "leafUuid"), self.thread)
        report = object_at(row, "data")
        if kind == "progress" and report.get("type") == "agent_progress":
            setting = {"cwd": row.get("cwd"), "timestamp": row.get("timestamp"), "agentId": report.get("agentId")}
            return self._echoes_of_row(setting | object_at(report, "message"))
        return []

    def _conversation(self, row: Json) -> list[Step]:
        # A subagent's own file starts with a sidechain row. In a parent's file, old versions mixed them in.
        is_sidechain = bool(row.get("isSidechain"))
        if self.sidechain is None:
            self.sidechain = is_sidechain
        if is_sidechain != self.sidechain:
            return self._echoes_of_row(row) if is_sidechain else []
        if row["type"] == "attachment":
            return prompts.follow_thread(row, self.thread) + self._attachment(object_at(row, "attachment"))
        if not self.admit_once(text_at(row, "uuid")[-12:]):
            return []
        if row["type"] != "system" and not isinstance(row["message"]["content"], str | list):
            raise TypeError("content of an unknown form")
        found = self.update_facts(_revealed(row)) + prompts.follow_thread(row, self.thread)
        if row["type"] == "user":
            return found + self._user(row)
        if row["type"] == "system":
            if row.get("subtype") in ("local_command", "compact_boundary"):  # so the command was a built-in
                self.typed = None
            recap = text_at(row, "content") if row.get("subtype") == "away_summary" else ""
            return found + self._tokens(row) + self.label_steps("recap", recap.replace(_RECAP_HINT, ""))
        found += self.release_command() + self._tokens(row)
        return found if row.get("isApiErrorMessage") else found + self._assistant(row)

    def _attachment(self, attachment: Json) -> list[Step]:
        if attachment.get("type") == "model":  # only here does the name keep its `[1m]`
            return self.update_facts({"model": text_at(attachment.get("identity"), "modelId")})
        if attachment.get("type") != "queued_command":
            return []
        text = joined_text(attachment.get("prompt"))
        return self._notices(text) + (self.queued(text) if prompts.is_by_person(attachment) else [])

    def _assistant(self, row: Json) -> list[Step]:
        message = object_at(row, "message")
        uses = [block for block in message["content"] if text_at(block, "type") == "tool_use"]
        text = "" if message.get("model") == context.SYNTHETIC_MODEL else joined_text(message["content"])
        found = parsing.reply_steps(text, final=not uses and message.get("stop_reason") != "tool_use")
        for block in uses:
            self.begin(block, row)
            found += self.put_to_person(block["name"], object_at(block, "input"))
        return found

    def _user(self, row: Json) -> list[Step]:
        text = joined_text(row["message"]["content"])
        if results := prompts.results_in(row):
            return self._results(results, row) + self.queued(text)  # a person may add words to an approval
        if ended := self._notices(text):
            return ended
        if row.get("isMeta"):
            return self.injected(text)
        return self.own_words(text) if prompts.is_by_person(row) else []

    def _results(self, results: list[Json], row: Json) -> list[Step]:
        details = object_at(row, "toolUseResult")
        found: list[Step] = []
        for result in results:
            if begun := self.pending.pop(result["tool_use_id"], None):
                found += self.settle(begun, result, row) + self.from_person(calls.call_of(begun), result, details)
        self.called = [step["skill"] for step in found if step["kind"] == "skill"]
        return found + self._echoes_of_total(text_at(details, "agentId") or results[0]["tool_use_id"], details)

    def _notices(self, text: str) -> list[Step]:
        """Return what the notices of ended tasks tell: a command's outcome, or a subagent's tokens."""
        if not text.lstrip().startswith(_NOTICES):
            return []
        found = []
        for notice in text.split("</task-notification>"):
            usage = notice.rpartition("<usage>")[2]
            total = parsing.tagged(usage, "total_tokens") or parsing.tagged(usage, "subagent_tokens")
            found += self.ended_by(notice)
            found += self._echoes_of_total(parsing.tagged(notice, "task-id"), {"totalTokens": int(total or 0)})
        return found

    def _tokens(self, row: Json) -> list[Step]:
        step = context.count_in(row)
        if not step:
            return []
        message_id = text_at(row.get("message"), "id")
        if step["kind"] == "compaction" or not message_id:
            return [step]
        passes = context.passes_in(row) or [step]
        found = [self._uncounted(each, f"{message_id}:{at}" if at else message_id) for at, each in enumerate(passes)]
        found[-1]["partial"] = self._change_in_partial(object_at(row, "message"), found[-1])
        return [each for each in found if each["spent"] or each["partial"]]

    def _uncounted(self, step: TokensStep, key: str) -> TokensStep:
        """Each content block is a row with the whole usage, and only the last has the final output count."""
        counted = self.counted.get(key, 0)
        parsing.keep(self.counted, key, max(step["spent"], counted))
        if not counted:
            return step
        growth = steps.tokens(spent=max(step["spent"] - counted, 0))
        growth["output"] = growth["spent"]
        growth["model"] = step["model"]
        growth["size"] = step["size"]
        return growth

    def _change_in_partial(self, message: Json, news: TokensStep) -> int:
        """Many versions write a reply before its end, with the output count of its first moment, and never mend it."""
        was_partial = message["id"] in self.partial
        most_written = _MOST_CHARACTERS_A_TOKEN * (number_at(message["usage"], "output_tokens") or 0)
        written = 0 if message.get("stop_reason") else sum(map(_characters_in, message["content"]))
        is_partial = written > most_written or (was_partial and not news["spent"] and not message.get("stop_reason"))
        self.partial.pop(message["id"], None)
        if is_partial:
            parsing.keep(self.partial, message["id"], 0)
        return is_partial - was_partial

    # What a parent's transcript tells of its subagents' work. It stands in for their own files where those are gone.

    def _echoes_of_row(self, row: Json) -> list[Step]:
        """Return the tokens that are counted in a subagent's row, and the calls that it ends."""
        agent = text_at(row, "agentId") or _UNNAMED
        found: list[Step] = [_spent_by(agent, step) for step in self._tokens(row) if step["kind"] == "tokens"]
        if found:
            parsing.keep(self.agents, agent, _OWN_ROWS)
        content = object_at(row, "message").get("content")
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_use":
                self.begin(block, row)
            elif begun := self.pending.pop(block.get("tool_use_id"), None):
                calls.call_of(begun)["agent"] = agent
                found += [step for step in self.settle(begun, block, row) if step["kind"] == "call"]
        return found

    def _echoes_of_total(self, agent: str, report: Json) -> list[Step]:
        """Return the tokens that a subagent reports at its end, unless its own rows have been counted.

        What the host calls its total is only its last request.
        """
        total = number_at(report, "totalTokens") or 0
        counted = self.agents.get(agent, self.agents.get(_UNNAMED, 0))
        if counted == _OWN_ROWS or total <= counted:
            return []
        parsing.keep(self.agents, agent, total)
        step = context.spending(object_at(report, "usage"))
        if (
            step["spent"] != total - counted
        ):  # it comes with no split, and most of a last request is read from the cache
            step = context.spending({"cache_read_input_tokens": total - counted})
        step["model"] = text_at(report, "resolvedModel").partition("[")[0]
        step["partial"] = 1
        return [_spent_by(agent, step)]


def _spent_by(agent: str, step: TokensStep) -> TokensStep:
    step["agent"] = agent
    step["used"] = None
    return step


def _revealed(row: Json) -> Revealed:
    branch = text_at(row, "gitBranch")
    entrypoint = text_at(row, "entrypoint")
    return {
        "session": text_at(row, "sessionId"),
        "cwd": text_at(row, "cwd"),
        "version": text_at(row, "version"),
        "subagent": bool(row.get("isSidechain")),
        "branch": "" if branch == "HEAD" else branch,
        "headless": entrypoint.startswith("sdk") if entrypoint else None,
    }


def _characters_in(block: Json) -> int:
    arguments = object_at(block, "input").values()
    return len(text_at(block, "text") + text_at(block, "thinking")) + sum(len(str(value)) for value in arguments)
