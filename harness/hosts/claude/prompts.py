"""The person's words in Claude Code's transcript: typed, queued, or given with a command, a refusal or an answer."""

from harness.base import Json, fingerprint, steps
from harness.base.jsonl import object_at, text_at
from harness.base.steps import CallStep, Step
from harness.hosts import parsing
from harness.hosts.events import joined_text
from harness.hosts.parsing import ClaudeState, Thread

_SKILL_BODY = "Base directory for this skill: "
_BUILT_INS_WITH_A_TASK = ("goal", "plan")
_REFUSAL_WORDS = "the user said:\n"
_AFTER_REFUSAL_WORDS = "\n\nNote: The user's next message"
_WANTS_TO_CLARIFY = "The user wants to clarify these questions."
_MOST_QUEUED = 20
_START = "start"  # stands for the parent of the first row


def is_by_person(entry: Json) -> bool:
    """Return False if a row or an attachment says that something else sent it."""
    sender = text_at(entry.get("origin"), "kind") or "human"
    return sender == "human" and entry.get("promptSource") != "system" and not entry.get("isCompactSummary")


def typed(text: str, state: ClaudeState) -> list[Step]:
    state["typed"] = None
    if text.lstrip().startswith(("<command-name>", "<command-message>")):
        return _command(text, state)
    found = parsing.prompt_steps(text)
    _take_from_queue(found, state)
    return found


def _command(text: str, state: ClaudeState) -> list[Step]:
    """Hold a command back: a built-in looks the same, and only what follows tells them apart."""
    name = parsing.tagged(text, "command-name").removeprefix("/")
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
    prompt = parsing.whole_prompt(f"/{name} {arguments}".strip(), "command")
    if name in _BUILT_INS_WITH_A_TASK and len(arguments.split()) > 1:
        return [prompt]
    state["typed"] = prompt
    return []


def release_command(state: ClaudeState) -> list[Step]:
    """Return the command that was held back, now that it is seen to have reached the model."""
    command = state["typed"]
    state["typed"] = None
    return [command] if command else []


def injected(text: str, state: ClaudeState) -> list[Step]:
    """Return what a message from the host itself shows: a command's or a skill's body, or our nudge."""
    if text.startswith(("<local-command-", "<system-reminder>", "Caveat:")):
        return []
    command = state["typed"]
    if not text.startswith(_SKILL_BODY):
        return parsing.nudge_steps(text) or release_command(state)
    folder = text.removeprefix(_SKILL_BODY).partition("\n")[0].strip().replace("\\", "/").rstrip("/")
    if command:
        name = command["text"].split()[0].removeprefix("/")
        return [*release_command(state), steps.skill(name, folder)]
    called = state["called"]
    state["called"] = []
    return [steps.skill(called[0], folder)] if len(called) == 1 else []


def queue_operation(row: Json, state: ClaudeState) -> list[Step]:
    """Follow the queue, and return what leaves it in mid-turn. Older versions record that nowhere else."""
    queue = state["queue"]
    operation = row.get("operation")
    if operation == "enqueue":
        text = text_at(row, "content")
        queue.append([] if text.startswith("/") else parsing.prompt_steps(text, "queued"))
        del queue[:-_MOST_QUEUED]
    elif operation == "popAll":  # back into the editor
        queue.clear()
    elif queue:
        first = queue.pop(0)
        if operation == "remove" and first:
            parsing.keep(state["steered"], _mark(first), 0)
            return first
    return []


def queued(text: str, state: ClaudeState) -> list[Step]:
    """Return what was typed while the agent worked, unless the queue has given it already."""
    found = parsing.prompt_steps(text, "queued")
    if not found or state["steered"].pop(_mark(found), None) is not None:
        return []
    _take_from_queue(found, state)
    return found


def _take_from_queue(found: list[Step], state: ClaudeState) -> None:
    """Empty the queue's copy of a prompt, but keep its place: the row that removes it may be yet to come."""
    for waiting in state["queue"]:
        if _mark(waiting) == _mark(found):
            waiting.clear()
            return


def _mark(found: list[Step]) -> str:
    return fingerprint("".join(step["text"].strip() for step in found if step["kind"] == "prompt"))


def put_to_person(tool: str, arguments: Json, state: ClaudeState) -> list[Step]:
    """Return a question or a proposed plan at once, since its result may never come."""
    if tool == "AskUserQuestion" and isinstance(arguments.get("questions"), list):
        return parsing.question_steps(arguments["questions"])
    if tool == "ExitPlanMode":
        return parsing.label_steps(state, "plan", text_at(arguments, "plan"))
    return []


def from_person(call: CallStep, result: Json, row: Json, state: ClaudeState) -> list[Step]:
    """Return what the person said to a call, or the plan as they approved it."""
    details = object_at(row, "toolUseResult")
    if call["outcome"] == "refused":
        return _with_refusal(joined_text(result.get("content")))
    if call["tool"] == "AskUserQuestion":
        return _answers(details, joined_text(result.get("content")))
    if call["tool"] == "ExitPlanMode":
        return parsing.label_steps(state, "plan", text_at(details, "plan"))
    return []


def _with_refusal(output: str) -> list[Step]:
    """Return what the person typed as they refused a call or a plan."""
    words = output.partition(_REFUSAL_WORDS)[2].partition(_AFTER_REFUSAL_WORDS)[0].strip()
    return [] if words.startswith(_WANTS_TO_CLARIFY) else parsing.prompt_steps(words, "refusal")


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
    if row["type"] == "user" and _is_result(row):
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


def _is_result(row: Json) -> bool:
    content = object_at(row, "message").get("content")
    return isinstance(content, list) and any("tool_use_id" in block for block in content)


def _carries_on(row: Json, parent: str) -> bool:
    """Return whether the row is a message or a compaction, which the host hangs on the true end of the conversation."""
    if row.get("subtype") == "compact_boundary":
        return parent != _START
    return row["type"] == "user" and not row.get("isMeta") and not row.get("isCompactSummary")
