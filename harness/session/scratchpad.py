"""The scratchpad and the title. Every line is a labelled quotation, a fact, or the agent's own note."""

import os
import re
import time

from harness.base import clock, one_line, tokens_at_most
from harness.project import slots
from harness.session import Session, progress, quoting
from harness.session.progress import Failure, Name, NameKind, Prompt
from harness.session.quoting import abridged, clipped
from harness.session.summary import Summary
from harness.store.sessions import Section, Sections

TITLE = "# Scratchpad"
TITLE_JOINER = " · "
TOKEN_CAP = 500
MOST_CONTEXT = 3
PLAN_ID = "PLAN-"  # with the end of a session's id, it fetches that session's last plan
HEADINGS: dict[Section, str] = {
    "objective": "Current objective",
    "last": "Last step taken",
    "next": "Next step",
    "blockers": "Blockers / open questions",
    "context": "Decision-relevant context",
}
_QUOTED_PROMPT = r'(?:Last asked|Before that|Earlier): (?:a pasted plan, )?"(.*?)"(?: in answer to "| after "|$)'
_BULLETED = ("blockers", "context")
_IN_PROGRESS = "The turn was still in progress."
# What was done is ticked off, or opens with a name from the code or a count, or is full of such names.
_REPORT = r"[✅✓✔]|\[x\]|^(?:[-*+•]|\d+\.) [`\d]|(?:`[^`]+`[^`]*){3}"
# A bullet that opens with a term and explains it. Where no question follows, a list of these offers no choice either.
_EXPLANATION = r"[-*+•] (?:\S+ ){0,5}?\S*(?:: |：|— |- )"
_SEVERAL_THINGS = r'Commits|Files |.*" in answer to "'  # a gap in such a line would join two of them
_CLOSING_LIST = "The answer's closing list"
_HANDED_ON = "From the session before:"
# What gives way, in order: a section, how many of its first lines are spared, and the tokens left for the others.
_CUTS: tuple[tuple[Section, int, int], ...] = (
    ("objective", 1, 250),
    ("last", 0, 120),
    ("objective", 1, 200),
    ("last", 0, 95),
    ("objective", 1, 175),
    ("last", 0, 70),
    ("objective", 1, 150),
    ("context", 0, 90),
    ("blockers", 0, 80),
    ("last", 0, 45),
    ("objective", 1, 100),
    ("context", 0, 45),
    ("objective", 1, 50),
    ("context", 0, 0),
    ("last", 0, 0),
    ("objective", 1, 0),
    ("blockers", 0, 40),
    ("next", 0, 150),
    ("next", 0, 60),
    ("objective", 0, 330),
)
_SHORTEST_LINE = 20  # tokens; less says nothing
_QUOTED_TOKENS = 70
_NAME_TOKENS = 30
_STOP_TOKENS = 55
_TITLE_TOKENS = 22
_MOST_TELLING = 4
_MOST_BARE = 2  # past so many prompts, one of a word or two is left out
_MOST_COMMITS = 2
_MOST_FILES = 3
_MOST_FAILURES = 3
_RECENT_PROMPTS = 5  # what is older than this is dated or left out
_FRESH = 2  # prompts; after them the person may well have mended a failure, or never cared
_WAITING_SECONDS = 7 * 24 * 3600


def sections(session: Session, summary: Summary) -> Sections:
    summary = _with_this_turn(session, summary)
    notes = _notes_in_force(session, summary)
    inherited = session.row.inherited
    listed = _open_list(summary)
    found: Sections = {name: [] for name in HEADINGS}
    found["last"] = _last_step(summary, is_list_apart=bool(listed) and "next" not in notes)
    found["next"] = _next_step(summary, listed)
    if _carries_on(summary):
        found["context"] = inherited.get("context", [])
        if not summary["changes"] and found["next"] in ([], [_IN_PROGRESS]):
            found["next"] = inherited.get("next", [])
    found |= notes
    found["objective"] = _objective(session, summary, notes.get("objective", []))
    found["last"] = [*found["last"], *_files(session, summary)]
    found["blockers"] = [*found["blockers"], *_failures(session, summary)]
    found["context"] = found["context"][-MOST_CONTEXT:]
    return {name: [one_line(line) for line in lines if line.strip()] for name, lines in found.items()}


def title(session: Session, summary: Summary) -> str:
    """Return the best name that the session has."""
    summary = _with_this_turn(session, summary)
    written = session.notes.get("objective")
    is_current = written and not any(each["headline"] for each in _prompts_since(summary, written["ts"]))
    prompts = [prompt["text"] for prompt in summary["asked"]]
    of_two_words = [text for text in prompts if quoting.length_in_words(text) > 1]
    candidates = [
        summary["name"],
        *(_notes_in_force(session, summary).get("objective", []) if is_current else []),
        *(name["text"] for name in reversed(_names(summary, "pr"))),
        *(name["text"] for name in _names(summary, "plan")),
        summary["host_title"],
        *(name["text"] for name in _names(summary, "commit") if not name["text"].startswith(("Merge ", "fixup!"))),
        *(prompt["headline"] for prompt in summary["asked"]),
        *(text for text in prompts if quoting.length_in_words(text) > 2),
        # A word or two may be a task, or only "go on", so they come with what the session was handed.
        *(TITLE_JOINER.join([work, *(of_two_words or prompts)[:1]]) for work in _work_handed_on(session)),
        *of_two_words,
        *prompts,
    ]
    best = next(filter(str.strip, candidates), "")
    is_wide = tokens_at_most(best) > len(best) / 2  # such a script takes twice the tokens to fill a line
    return clipped(best, 2 * _TITLE_TOKENS if is_wide else _TITLE_TOKENS)


def render(found: Sections) -> str:
    """Return it as it is kept for people, with every heading."""
    return "\n\n".join([TITLE, *(_block(name, lines) for name, lines in _fitted(found).items())]) + "\n"


def compact(found: Sections) -> str:
    """Return it as a model is given it, after a heading of the caller's: without the empty sections."""
    return "".join(f"\n{_block(name, lines)}" for name, lines in _fitted(found).items() if lines) + "\n"


def next_intent(found: Sections) -> str:
    return " ".join(line for line in found["next"] if line != _IN_PROGRESS)


def where_it_stopped(found: Sections) -> str:
    """Return one short line: the next step, or else how the last one ended."""
    lines = [line for line in [*found["next"], *found["last"]] if not line.startswith((_IN_PROGRESS, _CLOSING_LIST))]
    return abridged(lines[0], _STOP_TOKENS) if lines else ""


def prompts_quoted(text: str) -> int:
    return len(re.findall(r"^(?:Last asked|Before that|Earlier): ", text, re.MULTILINE))


def has_begun(session: Session, summary: Summary) -> bool:
    """Return whether it was asked or has done anything that a scratchpad could hand over. A greeting is not."""
    asked = _with_this_turn(session, summary)["asked"]
    return bool(summary["calls"]) or any(quoting.length_in_words(prompt["text"]) > 1 for prompt in asked)


def _with_this_turn(session: Session, summary: Summary) -> Summary:
    """Return it with the prompt and the answer of this turn's payloads, which may not be in the transcript yet."""
    turn = session.turn
    summary = summary.copy()
    is_unfolded = turn["prompts_before"] == summary["prompts"] and turn["prompt"] != summary["prompt"]
    if turn["prompt"] and is_unfolded:
        asked = turn["asked"] if turn["asked"]["text"] else quoting.read_prompt(turn["prompt"])
        progress.note_prompt(summary, turn["prompt"], asked, turn["ts"])
    answer = turn["answer"]
    if answer["ts"] and answer["ts"] >= summary["prompt_ts"] and not _was_rewound(summary, answer["ts"]):
        progress.note_answer(summary, answer)
    return summary


def _was_rewound(summary: Summary, ts: str) -> bool:
    return bool(summary["rewound"]) and summary["rewound"][0] <= ts <= summary["rewound"][-1]


def _prompts_since(summary: Summary, ts: str) -> list[Prompt]:
    return [prompt for prompt in summary["asked"] if prompt["ts"] > ts]


def _notes_in_force(session: Session, summary: Summary) -> Sections:
    notes = session.notes.items()
    return {name: note["lines"] for name, note in notes if not _is_outdated(name, note["ts"], summary)}


def _is_outdated(name: Section, written: str, summary: Summary) -> bool:
    if _was_rewound(summary, written):
        return True
    if name == "last":
        return max(summary["edit_ts"], summary["prompt_ts"]) > written
    # A next step may be written just before the turn's last edit, so it takes a later turn's work to outdate it.
    if name == "next" and summary["edit_ts"] >= summary["prompt_ts"] > written:
        return True
    return name in ("next", "blockers") and len(_prompts_since(summary, written)) > _RECENT_PROMPTS


# Current objective


def _objective(session: Session, summary: Summary, written: list[str]) -> list[str]:
    """What the agent wrote leads, until the person says something new."""
    if any(written):
        later = _latest_prompts(_prompts_since(summary, session.notes["objective"]["ts"]))
        names = _names_in_words(session, summary, " ".join(written))
        if not any(quoting.is_telling(prompt["text"]) for prompt in later):
            return [*written, *_prompt_lines(later[:1]), *names]
        return [*_prompt_lines(later), *(f'The agent\'s earlier note: "{line}"' for line in written), *names]
    latest = _latest_prompts(summary["asked"])
    opening = [prompt for prompt in summary["asked"] if quoting.is_telling(prompt["text"])][:1]
    earlier = [_prompt_line("Earlier", each) for each in opening if not _is_among(each, latest)]
    lines = _prompt_lines(latest)
    lines += [*_names_in_words(session, summary, " ".join(lines + earlier)), *earlier]
    if _carries_on(summary) and (handed_on := _handed_on(session)):
        lines += [_HANDED_ON, *handed_on]
    return lines


def _latest_prompts(prompts: list[Prompt]) -> list[Prompt]:
    """Return the newest, and those before it until a few have said something. A repeat is left out."""
    shown = prompts[-1:]
    for prompt in reversed(prompts[:-1]):
        if sum(map(_says_something, shown)) == _MOST_TELLING:
            break
        if not _is_among(prompt, shown) and (_says_something(prompt) or len(shown) <= _MOST_BARE):
            shown.append(prompt)
    return shown


def _says_something(prompt: Prompt) -> bool:
    return quoting.is_telling(prompt["text"]) or bool(prompt["answers"]) or prompt["brings_plan"]


def _is_among(prompt: Prompt, others: list[Prompt]) -> bool:
    return any((each["text"], each["answers"]) == (prompt["text"], prompt["answers"]) for each in others)


def _prompt_lines(newest_first: list[Prompt]) -> list[str]:
    return [_prompt_line("Before that" if at else "Last asked", prompt) for at, prompt in enumerate(newest_first)]


def _prompt_line(label: str, prompt: Prompt) -> str:
    if prompt["brings_plan"]:
        return f'{label}: a pasted plan, "{prompt["text"]}"'
    line = f'{label}: "{prompt["text"]}"'
    if prompt["answers"]:
        return f'{line} in answer to "{prompt["answers"]}"'
    return f'{line} after "{prompt["follows"]}"' if prompt["follows"] else line


def _carries_on(summary: Summary) -> bool:
    """Return whether the session has been told so little that it can only lean on what it was handed."""
    return sum(quoting.length_in_words(prompt["text"]) for prompt in summary["asked"] if prompt["headline"]) <= 4


def _handed_on(session: Session) -> list[str]:
    """Return the objective that the session was given. If that was itself handed on, return the original."""
    lines = session.row.inherited.get("objective", [])
    return lines[lines.index(_HANDED_ON) + 1 :] if _HANDED_ON in lines else lines


def _work_handed_on(session: Session) -> list[str]:
    """Return the earliest telling prompt that the session was given, or else the note that leads what it was given."""
    lines = _handed_on(session)
    asked = [found[1] for line in lines if (found := re.match(_QUOTED_PROMPT, line))]
    return [text for text in asked if quoting.is_telling(text)][-1:] if asked else lines[:1]


def _names(summary: Summary, kind: NameKind) -> list[Name]:
    return [name for name in summary["names"] if name["kind"] == kind]


def _names_in_words(session: Session, summary: Summary, said: str) -> list[str]:
    """Return what the work has been called, without what is `said` already or belongs to a branch that was left."""
    branch = session.branch

    def latest(kind: NameKind, count: int = 1) -> list[Name]:
        return [name for name in reversed(_names(summary, kind)) if name["branch"] in ("", summary["branch"])][:count]

    lines = [_plan_line(session, summary, plan, said) for plan in _names(summary, "plan")[-1:]]
    request = [f'"{clipped(name["text"], _NAME_TOKENS)}"' for name in latest("pr")]
    request += [f"#{name['text'].rpartition('/')[2]}" for name in latest("pr-link")]
    if request:
        lines.append(f"Pull request{_age(summary, (latest('pr') or latest('pr-link'))[0])}: {' '.join(request)}")
    if commits := latest("commit", _MOST_COMMITS):
        titles = ", ".join(f'"{clipped(name["text"], _NAME_TOKENS)}"' for name in commits)
        lines.append(f"{'Commits' if commits[1:] else 'Commit'}{_age(summary, commits[0])}: {titles}")
    given = summary["name"] or summary["host_title"]
    facts = [f"Branch: {branch}"] if session.project.feature_of(branch) else []
    facts += [f'Title: "{given}"'] if given not in f"{said} {branch}" else []
    recaps = [name["text"] for name in _names(summary, "recap")[-1:] if summary["turn"] - name["turn"] <= 1]
    lines += ["; ".join(facts), *(f'The host\'s recap: "{abridged(recap, _QUOTED_TOKENS)}"' for recap in recaps)]
    return list(filter(None, lines))


def _plan_line(session: Session, summary: Summary, plan: Name, said: str) -> str:
    parts = [] if plan["text"] in said else [f'"{clipped(plan["text"], _NAME_TOKENS)}"']
    if slots.wants(slots.current(session.project), "history"):
        holder = summary["parent"] if plan["inherited"] and summary["parent"] else session.id
        parts.append(f"in full with `harness recall {PLAN_ID}{holder[-8:]}`")
    return f"Plan{_age(summary, plan)}: {', '.join(parts)}" if parts else ""


def _age(summary: Summary, name: Name) -> str:
    prompts = summary["turn"] - name["turn"]
    return f" ({prompts} prompts ago)" if prompts >= _RECENT_PROMPTS else ""


# Last step, next step and blockers


def _last_step(summary: Summary, *, is_list_apart: bool) -> list[str]:
    answer = summary["answer"]
    if summary["in_turn"] or summary["answer_turn"] != summary["turn"]:
        ran = f"Last command: {summary['last_call']}" if summary["in_turn"] and summary["last_call"] else ""
        earlier = " ".join(dict.fromkeys([answer["text"], answer["question"]])).strip()
        return [ran, f'Earlier answer: "{abridged(earlier, _QUOTED_TOKENS)}"' if earlier else ""]
    text = answer["beside_list"] if is_list_apart else answer["text"]
    lines = [f'Answered: "{text}"'] if text not in ("", answer["question"]) else []
    if answer["command"] not in " ".join([text, *answer["closing_list"]]):
        lines.append(f"Command given: {answer['command']}")
    return lines


def _files(session: Session, summary: Summary) -> list[str]:
    """Return the few that were edited last or, before any edit, read last."""
    edited = [path for path in summary["edited"] if not progress.is_outside_the_work(path, summary["first_cwd"])]
    if edited:
        more = f" and {len(edited) - _MOST_FILES} more" if len(edited) > _MOST_FILES else ""
        return [f"Files edited: {', '.join(_short_path(session, path) for path in edited[:_MOST_FILES])}{more}"]
    read = [path for path in map(session.relative, summary["read"]) if not re.search(r"^/|[*{$]", path)]
    return [f"Files read: {', '.join(read[:_MOST_FILES])}"] if read else []


def _short_path(session: Session, path: str) -> str:
    relative = session.relative(path)
    return "/".join(["…", *relative.split("/")[-3:]]) if relative.startswith("/") and path.count("/") > 3 else relative


def _open_list(summary: Summary) -> list[str]:
    """Return the answer's closing list, unless it has the form of a report, or is about the files just edited."""
    listed = summary["answer"]["closing_list"]
    if not listed or summary["in_turn"] or summary["answer_turn"] != summary["turn"]:
        return []
    lead, *items = listed
    if any("[ ]" in item for item in items):
        return listed
    if not summary["answer"]["question"] and 2 * sum(bool(re.match(_EXPLANATION, item)) for item in items) > len(items):
        return []
    has_worked = summary["edit_ts"] >= summary["prompt_ts"]
    edited = [os.path.basename(path) for path in summary["edited"]] if has_worked else []
    reports = [line for line in listed if re.search(_REPORT, line) or any(name in line for name in edited)]
    return [] if lead in reports or 2 * len(reports) > len(items) else listed


def _next_step(summary: Summary, listed: list[str]) -> list[str]:
    tasks = sorted(summary["tasks"].values(), key=lambda task: task[1] != "in_progress")
    is_recent = summary["turn"] - summary["tasks_turn"] < _RECENT_PROMPTS
    open_tasks = "Open tasks: " + ", ".join(f'"{text}"' for text, _ in tasks) if tasks and is_recent else ""
    lines = [clipped(open_tasks, 90)]
    if summary["in_turn"] and summary["asked"]:
        remark = f'The agent last said: "{abridged(summary["remark"], 60)}"' if summary["remark"] else ""
        return list(filter(None, [_IN_PROGRESS, remark, *lines]))
    question = summary["answer"]["question"] if summary["answer_turn"] == summary["turn"] else ""
    closing = " ".join(listed)
    if question and question in closing:
        question = closing
    elif closing:
        lines.insert(0, f'{_CLOSING_LIST}: "{closing}"')
    if question:
        ts = summary["answer"]["ts"]
        is_stale = time.time() - (clock.to_seconds(ts) or time.time()) > _WAITING_SECONDS
        label = f"Left unanswered on {clock.to_the_day(ts)}" if is_stale else "Waiting for the user's answer"
        lines.insert(0, f'{label}: "{question}"')
    return list(filter(None, lines))


def _failures(session: Session, summary: Summary) -> list[str]:
    """Return the untouched ones first. One that may have been mended is soon left out."""
    failures = [each for each in summary["failures"] if not each["since"] or summary["turn"] - each["turn"] < _FRESH]
    failures.sort(key=lambda failure: bool(failure["since"]))
    return [_failure_line(session, summary, failure) for failure in failures[:_MOST_FAILURES]]


def _failure_line(session: Session, summary: Summary, failure: Failure) -> str:
    import shlex

    check = f"`{clipped(shlex.join(failure['words']), _NAME_TOKENS)}`"
    if failure["folder"] not in ("", summary["first_cwd"]):
        check += f" in {_short_path(session, failure['folder'])}"
    if error := failure["error"].replace(f"{summary['first_cwd']}/", ""):
        check += f', with "{clipped(error, _NAME_TOKENS)}"'
    prompts = summary["turn"] - failure["turn"]
    if failure["since"] == "edited":
        return f"Failed before the last edit, not run since: {check}"
    if failure["since"] == "unclear":
        return f"Failed, and a later run did not show its result: {check}"
    return f"Still failing: {check}" if prompts < _FRESH else f"Failed {prompts} prompts ago, not run since: {check}"


# Fitting the cap


def _fitted(found: Sections) -> Sections:
    fitted = {name: found.get(name, []) for name in HEADINGS}
    for name, spared, allowance in _CUTS:
        blocks = [TITLE, *(_block(each, fitted[each]) for each in HEADINGS)]
        excess = tokens_at_most("\n\n".join(blocks)) + 1 - TOKEN_CAP
        if excess <= 0:
            break
        lines = found.get(name, []) if spared else fitted[name]
        room = max(allowance, tokens_at_most("".join(fitted[name][spared:])) - excess)
        fitted[name] = lines[:spared] + _shortened(lines[spared:], room)
    return fitted


def _shortened(lines: list[str], allowance: float) -> list[str]:
    """Share the allowance among the lines. What a short one does not need goes to the longer ones."""
    while sum(min(tokens_at_most(line), _SHORTEST_LINE) for line in lines) > allowance:
        lines = lines[:-1]
    shortened = {}
    for done, line in enumerate(sorted(lines, key=tokens_at_most)):
        shorten = clipped if re.match(_SEVERAL_THINGS, line) else abridged
        shortened[line] = shorten(line, allowance / (len(lines) - done))
        allowance -= tokens_at_most(shortened[line])
    return [shortened[line] for line in lines]


def _block(name: Section, lines: list[str]) -> str:
    shown = [f"- {line}" if name in _BULLETED else line.lstrip("# ") for line in lines]
    return "\n".join([f"## {HEADINGS[name]}", *(shown or ["(none)"])])
