"""The person's words in Claude Code's transcript: typed, queued, or given with a command, a refusal or an answer."""

from typing import TypedDict

from harness.base import Json, filled, fingerprint, steps
from harness.base.jsonl import object_at, text_at
from harness.base.steps import CallStep, PromptStep, Step
from harness.hosts import parsing
from harness.hosts.events import joined_text

_SKILL_BODY = "Base directory for this skill: "
_BUILT_INS_WITH_A_TASK = ("goal", "plan")
_REFUSAL_WORDS = "the user said:\n"
_AFTER_REFUSAL_WORDS = "\n\nNote: The user's next message"
_WANTS_TO_CLARIFY = "The user wants to clarify these questions."
_MOST_QUEUED = 20
_START = "start"  # stands for the parent of the first row


class Thread(TypedDict):
    """The places that a conversation can be rewound to."""

    prompts: int  # the number of those that still stand
    points: dict[str, int]  # a row's id to the number of prompts before it
    last_reply: str
    linked: bool  # its rows name their parents


class Prompts(parsing.Transcript):
    typed: PromptStep | None = None  # a slash command that may turn out to be no built-in
    called: list[str] = []  # the skills that the last results loaded
    queue: list[list[Step]] = []  # the steps of each message that waits for the agent
    steered: dict[str, int] = {}  # the fingerprints of the prompts that the queue gave; the values mean nothing
    thread: Thread = filled(Thread)

    def own_words(self, text: str) -> list[Step]:
        """Return a prompt, but hold a command back: a built-in looks the same, and only what follows tells."""
        self.typed = None
        if not text.lstrip().startswith(("<command-name>", "<command-message>")):
            return self._take_from_queue(parsing.prompt_steps(text))
        name = parsing.tagged(text, "command-name").removeprefix("/")
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
        self.typed = parsing.whole_prompt(f"/{name} {arguments}".strip(), "command")
        return self.release_command() if name in _BUILT_INS_WITH_A_TASK and len(arguments.split()) > 1 else []

    def release_command(self) -> list[Step]:
        """Return the command that was held back, now that it is seen to have reached the model."""
        command = self.typed
        self.typed = None
        return [command] if command else []

    def injected(self, text: str) -> list[Step]:
        """Return what a message from the host itself shows: a command's or a skill's body, or our nudge."""
        if text.startswith(("<local-command-", "<system-reminder>", "Caveat:")):
            return []
        command = self.typed
        if not text.startswith(_SKILL_BODY):
            return parsing.nudge_steps(text) or self.release_command()
        folder = text.removeprefix(_SKILL_BODY).partition("\n")[0].strip().replace("\\", "/").rstrip("/")
        if command:
            name = command["text"].split()[0].removeprefix("/")
            return [*self.release_command(), steps.skill(name, folder)]
        called = self.called
        self.called = []
        return [steps.skill(called[0], folder)] if len(called) == 1 else []

    def queue_operation(self, row: Json) -> list[Step]:
        """Follow the queue, and return what leaves it in mid-turn. Older versions record that nowhere else."""
        operation = row.get("operation")
        if operation == "enqueue":
            text = text_at(row, "content")
            self.queue.append([] if text.startswith("/") else parsing.prompt_steps(text, "queued"))
            del self.queue[:-_MOST_QUEUED]
        elif operation == "popAll":  # back into the editor
            self.queue.clear()
        elif self.queue:
            first = self.queue.pop(0)
            if operation == "remove" and first:
                parsing.keep(self.steered, _mark(first), 0)
                return first
        return []

    def queued(self, text: str) -> list[Step]:
        """Return what was typed while the agent worked, unless the queue has given it already."""
        found = parsing.prompt_steps(text, "queued")
        return self._take_from_queue(found) if found and self.steered.pop(_mark(found), None) is None else []

    def _take_from_queue(self, found: list[Step]) -> list[Step]:
        """Empty the queue's copy of a prompt, but keep its place: the row that removes it may be yet to come."""
        for waiting in self.queue:
            if _mark(waiting) == _mark(found):
                waiting.clear()
                break
        return found

    def put_to_person(self, tool: str, arguments: Json) -> list[Step]:
        """Return a question or a proposed plan at once, since its result may never come."""
        if tool == "AskUserQuestion" and isinstance(arguments.get("questions"), list):
            return parsing.question_steps(arguments["questions"])
        if tool == "ExitPlanMode":
            return self.label_steps("plan", text_at(arguments, "plan"))
        return []

    def from_person(self, call: CallStep, result: Json, details: Json) -> list[Step]:
        """Return what the person typed as they refused a call, their answers, or the plan as they approved it."""
        if call["outcome"] == "refused":
            output = joined_text(result.get("content"))
            words = output.partition(_REFUSAL_WORDS)[2].partition(_AFTER_REFUSAL_WORDS)[0].strip()
            return [] if words.startswith(_WANTS_TO_CLARIFY) else parsing.prompt_steps(words, "refusal")
        if call["tool"] == "AskUserQuestion":
            return _answers(details, joined_text(result.get("content")))
        return self.label_steps("plan", text_at(details, "plan")) if call["tool"] == "ExitPlanMode" else []


def is_by_person(entry: Json) -> bool:
    """Return False if a row or an attachment says that something else sent it."""
    sender = text_at(entry.get("origin"), "kind") or "human"
    return sender == "human" and entry.get("promptSource") != "system" and not entry.get("isCompactSummary")


def _mark(found: list[Step]) -> str:
    return fingerprint("".join(step["text"].strip() for step in found if step["kind"] == "prompt"))


def _answers(details: Json, output: str) -> list[Step]:
    """Return what the person chose or wrote in answer to the question tool."""
    given = [str(answer) for answer in object_at(details, "answers").values()]
    if not given:  # the output has them as "question"="answer"
        given = [rest.partition('"')[0] for rest in output.split('"="')[1:]]
    notes = [text_at(annotation, "notes") for annotation in object_at(details, "annotations").values()]
    return parsing.prompt_steps("\n".join(given + notes).strip(), "answer")


# Claude Code's rewinds. The dropped rows stay in the file, and the next prompt names an earlier row as its parent.


def follow_thread(row: Json, thread: Thread) -> list[Step]:
    """Note where the row hangs in the conversation. Return a rewind if it carries on from before a prompt."""
    own = text_at(row, "uuid")[-12:]
    if not own or "parentUuid" not in row:
        return []
    parent = (text_at(row, "parentUuid") or text_at(row, "logicalParentUuid"))[-12:] or _START
    thread["linked"] = thread["linked"] or parent != _START
    if row["type"] == "assistant":
        thread["last_reply"] = own
        return []
    if row["type"] == "user" and results_in(row):
        return []
    if not _carries_on(row, parent):
        if parent in thread["points"]:  # such as a hook's output, which comes between that row and the prompt
            parsing.keep(thread["points"], own, thread["points"][parent])
        return []
    found = rewound_to(parent, thread) if thread["linked"] else []
    for point in (parent, thread["last_reply"]):
        if point and point not in thread["points"]:
            parsing.keep(thread["points"], point, thread["prompts"])
    return found


def rewound_to(row_id: str, thread: Thread) -> list[Step]:
    """Return the rewind that makes this row the last, if any prompt came after it. No id stands for the start."""
    kept = thread["points"].get(row_id[-12:], thread["prompts"]) if row_id else 0
    dropped = thread["prompts"] - kept
    if dropped <= 0:
        return []
    thread["prompts"] = kept
    thread["last_reply"] = ""
    thread["points"] = {point: before for point, before in thread["points"].items() if before <= kept}
    return [steps.rewind(dropped)]


def results_in(row: Json) -> list[Json]:
    content = object_at(row, "message").get("content")
    return [block for block in content if "tool_use_id" in block] if isinstance(content, list) else []


def _carries_on(row: Json, parent: str) -> bool:
    """Return whether the row is a message or a compaction, which the host hangs on the true end of the conversation."""
    if row.get("subtype") == "compact_boundary":
        return parent != _START
    return row["type"] == "user" and not row.get("isMeta") and not row.get("isCompactSummary")
