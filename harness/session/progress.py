"""The part of a summary that tells the work: what was asked and answered, what it is called, and what is open."""

import re
from typing import Literal, TypedDict

from harness.base import filled, one_line
from harness.base.files import SCRATCH_FOLDERS
from harness.base.steps import NOT_RUN, TOOK_EFFECT, CallStep, Check, LabelStep, PlanStep, Step, may_have_written
from harness.session import quoting
from harness.session.quoting import Answer, Asked

NameKind = Literal["plan", "pr", "pr-link", "commit", "recap"]

_MOST_PROMPTS = 12
_MOST_NAMES = 6  # of each kind
_MOST_EDITED = 40
_MOST_READ = 8
_MOST_TASKS = 50
_MOST_FAILURES = 8
_FAILURE_OUTLASTS = 6  # prompts in which nobody ran it again
_OLDER_PROMPT_TOKENS = 110
_ANSWERED_TOKENS = 45
_SHORT_ANSWER = 6  # words
_TITLE_LIMIT = 120
_NO_ERROR = r"^\*\* |: (?:warning|note):"


class Prompt(Asked):
    ts: str
    turn: int
    answers: str  # the question or option that a short prompt answers
    follows: str  # what the agent had ended on, where the prompt may or may not answer that
    edited: list[str]


class Name(TypedDict):
    """Something that the work was called."""

    kind: NameKind
    text: str
    turn: int
    branch: str
    inherited: bool  # from the session that this one was forked from


class Failure(TypedDict):
    """A check that failed and has not passed since."""

    words: list[str]
    folder: str
    ts: str
    turn: int
    error: str  # the line that names a failing test, or else the first error
    since: Literal["", "edited", "unclear"]  # what has happened after it; `unclear` is a run that hid its result


class Progress(TypedDict):
    prompts: int  # all that were sent
    turn: int  # those that were not rewound
    prompt: str  # the last
    prompt_ts: str
    asked: list[Prompt]  # the first and the latest
    rewound: list[str]  # the times between which the last rewind dropped everything
    in_turn: bool
    nudged: bool
    answer: Answer  # the last that ended a turn
    answer_turn: int
    answer_before: Answer  # it comes back if the agent goes on, since some hosts do not mark a turn's last reply
    last_said: str  # how the last reply opens, also in mid-turn or after a nudge
    remark: str  # the same, of this turn alone
    last_call: str  # of this turn
    names: list[Name]
    host_title: str
    name: str  # that the person gave the session
    tasks: dict[str, list[str]]  # the open items of the agent's own list, each as [text, status]
    tasks_turn: int
    failures: list[Failure]
    calls: int
    changes: int
    corrections: int
    edited: list[str]  # the latest first
    edit_ts: str
    read: list[str]


def advance(work: Progress, step: Step, root: str, branch: str) -> None:
    """Fold a step of a session that began in the folder `root` and is now on `branch`."""
    if step["kind"] == "prompt":
        asked = quoting.read_prompt(step["text"])
        if step["origin"] == "answer":
            asked["headline"] = ""
        note_prompt(work, quoting.prompt_line(step["text"]), asked, step["ts"], is_answer=step["origin"] == "answer")
    elif step["kind"] == "reply":
        _reply(work, step["text"], step["ts"], final=step["final"])
    elif step["kind"] == "nudge":
        work["nudged"] = True
    elif step["kind"] == "call":
        _call(work, step)
        _files(work, step, root)
        _checks(work, step)
        _deliveries(work, step, root, branch)
    elif step["kind"] == "plan":
        _tasks(work, step)
    elif step["kind"] == "label":
        _label(work, step, branch)
    elif step["kind"] == "rewind":
        _rewind(work, step["prompts"], step["ts"])


def note_prompt(work: Progress, line: str, asked: Asked, ts: str, *, is_answer: bool = False) -> None:
    prompt: Prompt = {**asked, "ts": ts, "turn": work["turn"] + 1, "answers": "", "follows": "", "edited": []}
    if is_answer:
        prompt["answers"] = quoting.abridged(work["remark"], _ANSWERED_TOKENS)
    elif work["answer_turn"] == work["turn"]:
        _relate(prompt, work["answer"])
    earlier = [each | {"text": quoting.abridged(each["text"], _OLDER_PROMPT_TOKENS)} for each in work["asked"]]
    if len(earlier) == _MOST_PROMPTS:  # the shortest of the older ones goes, so that no run of "yes" buries a request
        earlier.remove(min(earlier[1:-2], key=lambda each: quoting.is_telling(each["text"])))
    work["asked"] = [*earlier, prompt]
    work["prompts"] += 1
    work["turn"] += 1
    work["prompt"] = line
    work["prompt_ts"] = ts
    work["in_turn"] = True
    work["nudged"] = False
    work["remark"] = ""
    work["last_call"] = ""
    work["failures"] = [each for each in work["failures"] if work["turn"] - each["turn"] < _FAILURE_OUTLASTS]


def note_answer(work: Progress, answer: Answer) -> None:
    if work["answer_turn"] != work["turn"]:
        work["answer_before"] = work["answer"]
    work["answer"] = answer
    work["answer_turn"] = work["turn"]
    work["in_turn"] = False


def is_outside_the_work(path: str, root: str) -> bool:
    """Return whether the file is a scratch file, or one of the plans and notes that a host keeps in its own folder."""
    if not root or path.startswith(f"{root}/"):
        return False
    hidden = [part for part in path.split("/")[:-1] if part.startswith(".") and part not in root.split("/")]
    return bool(hidden) or path.startswith(SCRATCH_FOLDERS)


def _relate(prompt: Prompt, answer: Answer) -> None:
    """Give a short prompt, unless it is a command, what it needs to be understood."""
    if quoting.length_in_words(prompt["text"]) > _SHORT_ANSWER or re.match(r"/[\w:-]+(?: |$)", prompt["text"]):
        return
    question = quoting.abridged(answer["question"], _ANSWERED_TOKENS)
    is_bare = not quoting.is_telling(prompt["text"])
    option = quoting.chosen_option(prompt["text"], answer["options"]) if is_bare or question else ""
    if option or (is_bare and question):
        prompt["answers"] = option or question
    else:
        prompt["follows"] = answer["ending"] if is_bare else question


def _reply(work: Progress, text: str, ts: str, *, final: bool) -> None:
    work["last_said"] = quoting.reply_gist(text)
    if work["nudged"] or not work["last_said"]:
        return
    work["remark"] = work["last_said"]
    if final and not text.rstrip().endswith((":", "：")):  # a colon announces a call
        note_answer(work, quoting.of_reply(text, ts))
    else:
        _go_on(work)


def _go_on(work: Progress) -> None:
    """Note that the turn has not ended, so that what was taken for its answer was only a remark."""
    work["in_turn"] = True
    if work["answer_turn"] == work["turn"]:
        work["answer"] = work["answer_before"]
        work["answer_turn"] = work["turn"] - 1


def _call(work: Progress, step: CallStep) -> None:
    if step["again"]:
        return
    if not step["inherited"]:
        work["calls"] += 1
        work["corrections"] += step["outcome"] == "refused"
    if step["agent"] or work["nudged"]:
        return
    _go_on(work)
    if step["shell"] and step["outcome"] not in (None, *NOT_RUN):
        ending = "" if step["outcome"] in TOOK_EFFECT else ", which failed"
        work["last_call"] = f"`{quoting.clipped(one_line(step['summary']), 30)}`{ending}"


def _files(work: Progress, step: CallStep, root: str) -> None:
    edits = [path for path in step["edits"] if not is_outside_the_work(path, root)]
    if may_have_written(step) and (edits or ("change" in step["acts"] and not step["edits"])):
        for failure in work["failures"]:
            if failure["ts"] <= step["ts"] and not failure["since"]:
                failure["since"] = "edited"
    if step["outcome"] not in TOOK_EFFECT:
        return
    if not step["agent"]:
        work["read"] = list(dict.fromkeys([*step["reads"], *work["read"]]))[:_MOST_READ]
    if step["edits"] or "change" in step["acts"] or "commit" in step["acts"]:
        work["edited"] = list(dict.fromkeys([*step["edits"], *work["edited"]]))[:_MOST_EDITED]
        work["changes"] += 1
        work["edit_ts"] = max(work["edit_ts"], step["ts"])
    for prompt in work["asked"][-1:]:
        prompt["edited"] = list(dict.fromkeys([*edits, *prompt["edited"]]))[:_MOST_READ]


def _checks(work: Progress, step: CallStep) -> None:
    for check in step["checks"]:
        # A subagent's steps are folded apart from its parent's, so they may come out of order.
        covered = [each for each in work["failures"] if each["ts"] <= step["ts"] and _covers(check, each)]
        if check["passed"] is not None:
            work["failures"] = [each for each in work["failures"] if each not in covered]
        elif step["outcome"] in TOOK_EFFECT:
            for each in covered:
                each["since"] = "unclear"
        if check["passed"] is False:
            failure: Failure = {
                "words": check["words"],
                "folder": check["folder"],
                "ts": step["ts"],
                "turn": work["turn"],
                "error": _telling_error(step["errors"]),
                "since": "",
            }
            work["failures"] = [failure, *work["failures"]][:_MOST_FAILURES]


def _telling_error(errors: list[str]) -> str:
    """Return the line that names a failing test, or else the first error. A banner, warning or note comes last."""
    return min(errors, key=lambda line: (bool(re.search(_NO_ERROR, line)), "FAIL" not in line), default="")


def _covers(check: Check, failure: Failure) -> bool:
    from harness.shell.checks import covers  # heavy, and most sessions have no failure

    return covers(check, {"words": failure["words"], "folder": failure["folder"], "passed": False})


def _deliveries(work: Progress, step: CallStep, root: str, branch: str) -> None:
    """Note the titles of commits and pull requests, and forget those of commits that were replaced."""
    if not (step["outcome"] in TOOK_EFFECT or step["commit"]) or _is_in_a_throwaway_repository(step, root):
        return
    commits = [name for name in work["names"] if name["kind"] == "commit"]
    if replaced := max((_commits_replaced(words, step) for words in step["runs"]), default=0):
        work["names"] = [name for name in work["names"] if not any(name is each for each in commits[-replaced:])]
    for message in step["messages"]:
        _add_name(work, message["kind"], one_line(message["text"].partition("\n")[0], _TITLE_LIMIT), step, branch)
    _add_name(work, "pr-link", step["pull_request"], step, branch)


def _commits_replaced(words: list[str], step: CallStep) -> int:
    if words[:1] != ["git"]:
        return 0
    if "--amend" in words:  # without a new message, the title still holds
        return int(any(message["kind"] == "commit" for message in step["messages"]))
    back = re.fullmatch(r"HEAD[~^](\d*)", words[-1]) if "reset" in words else None
    return int(back[1] or 1) if back else 0


def _is_in_a_throwaway_repository(step: CallStep, root: str) -> bool:
    goes_there = any(f"cd {folder.rstrip('/')}" in step["summary"] for folder in SCRATCH_FOLDERS)
    is_in_tmp = goes_there and not root.startswith(SCRATCH_FOLDERS)
    return is_in_tmp or "mktemp" in step["summary"] or any(words[:2] == ["git", "init"] for words in step["runs"])


def _add_name(work: Progress, kind: NameKind, text: str, step: Step, branch: str) -> None:
    """Keep the first of each kind, which may be the title, and the latest."""
    same = [name for name in work["names"] if name["kind"] == kind]
    if not text or (kind == "pr-link" and same and same[-1]["text"] == text):
        return
    if len(same) == _MOST_NAMES:
        work["names"].remove(same[1])
    name: Name = {"kind": kind, "text": text, "turn": work["turn"], "branch": branch, "inherited": step["inherited"]}
    work["names"].append(name)


def _label(work: Progress, step: LabelStep, branch: str) -> None:
    text = step["text"]
    if step["label"] == "title":
        work["host_title"] = one_line(text, _TITLE_LIMIT)
    elif step["label"] == "name":
        work["name"] = one_line(text, _TITLE_LIMIT)
    elif step["label"] == "plan":
        heading = quoting.plan_heading(text) or one_line(quoting.reply_gist(text), _TITLE_LIMIT)
        _add_name(work, "plan", heading, step, branch)
    else:
        _add_name(work, step["label"], one_line(text, 600), step, branch)


def _tasks(work: Progress, step: PlanStep) -> None:
    tasks = {} if step["replace"] else work["tasks"]
    for key, (text, status) in step["items"].items():
        earlier_text, earlier_status = tasks.get(key, ["", "pending"])
        tasks[key] = [text or earlier_text, status or earlier_status]
    still_open = [(key, task) for key, task in tasks.items() if task[0] and task[1] in ("pending", "in_progress")]
    work["tasks"] = dict(still_open[:_MOST_TASKS])
    work["tasks_turn"] = work["turn"]


def _rewind(work: Progress, prompts: int, ts: str) -> None:
    """Forget what the dropped turns left behind."""
    turn = work["turn"] = max(work["turn"] - prompts, 0)
    if dropped := [prompt for prompt in work["asked"] if prompt["turn"] > turn]:
        work["rewound"] = [dropped[0]["ts"], ts]
    work["asked"] = [prompt for prompt in work["asked"] if prompt["turn"] <= turn]
    work["names"] = [name for name in work["names"] if name["turn"] <= turn]
    work["failures"] = [failure for failure in work["failures"] if failure["turn"] <= turn]
    still_edited = {path for prompt in work["asked"] for path in prompt["edited"]}
    work["edited"] = [path for path in work["edited"] if path in still_edited]
    work["read"] = []
    work["answer"] = filled(Answer)
    work["answer_before"] = filled(Answer)
    work["in_turn"] = False
    if work["tasks_turn"] > turn:
        work["tasks"] = {}
