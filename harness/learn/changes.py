"""What a pattern changes in the project: a rule, a standing instruction, or a paragraph in a skill or a reviewer."""

import os
from collections.abc import Sequence
from typing import cast

from harness import hosts
from harness.base import HarnessError, counted, files, fingerprint, is_plain_name, jsonl
from harness.base.redact import redacted_line
from harness.guard import rule_book, rules
from harness.guard.rules import Rule
from harness.learn import contexts, speech
from harness.learn.shapes import Change, Context, LedgerEntry, Level
from harness.memory import entries
from harness.memory.shapes import Note
from harness.project import Project, rendering, say

DECISIONS = ".harness/memory/decisions.jsonl"


def level_of(entry: LedgerEntry) -> Level:
    """Return the level that was judged, or else the one at which such a pattern starts."""
    if "level" in entry:
        return entry["level"]
    return "L2" if entry["type"] == "said" else "L1"


def suggestion(entry: LedgerEntry, words: Sequence[str] | None = None) -> str:
    """Return the pattern in one sentence, which quotes an instruction only if the person's words are given."""
    context = entry["context"]
    level = level_of(entry)
    target = entry.get("target")
    if context["kind"] == "instruction":
        instruction = "" if words is None else _wording(entry, words)
        what = f'"{instruction}"' if instruction else say("learn.unquoted")
        return say("learn.instruction-L3" if level == "L3" else "learn.instruction", what=what, target=target)
    if context["kind"] == "check" and level != "L3":
        return say(f"learn.check-{level}", push=contexts.PUSH, check=context["subject"])
    return say(f"learn.{level}", action=contexts.in_words(context), target=target)


def _wording(entry: LedgerEntry, words: Sequence[str]) -> str:
    """Return the wording that was approved, or else the one that would be."""
    if entry["status"] == "applied" and "instruction" in entry["applied"]:
        return entry["applied"]["instruction"]["summary"]
    return _as_instruction(words[0]) if words else ""


def files_of(entry: LedgerEntry) -> str:
    """Return where the change goes, to show."""
    if level_of(entry) == "L3":
        return entry["target"] or ""
    return DECISIONS if entry["context"]["kind"] == "instruction" else rules.FILE


def _as_instruction(words: str) -> str:
    """A question that the person keeps asking becomes one for the agent to ask itself."""
    if speech.is_question(words):
        return say("learn.ask-yourself", question=words)
    return words[:1].upper() + words[1:]


def default_reason(entry: LedgerEntry, words: Sequence[str]) -> str:
    """Return what the person said as they refused, unless they only asked something, or else the evidence."""
    if entry["type"] == "override" and words and not speech.is_question(words[0]):
        return words[0]
    if entry["type"] == "said":
        return say(f"learn.because-{entry['context']['kind']}", count=counted(entry["count"], "session"))
    return say(f"learn.because-{entry['type']}", count=counted(entry["count"], "time"))


def target_files(project: Project, name: str) -> list[str]:
    """Return each host's copy of the skill or reviewer, relative to the project, or raise an error if none has it."""
    found = []
    for place in _possible_places(name):
        path = os.path.realpath(f"{project.root}/{place}")
        if os.path.isfile(path) and path.startswith(f"{project.root}/"):
            found.append(project.relative(path))
    if not found:
        raise HarnessError(
            f"This project has no skill or reviewer agent {name!r}. An L3 pattern goes to no other file."
        )
    return list(dict.fromkeys(found))


def _possible_places(name: str) -> list[str]:
    if not is_plain_name(name):
        return []
    places = []
    for host in hosts.NAMES:
        places.append(f"{hosts.facts(host).SKILLS_FOLDER}/{name}/SKILL.md")
        places.append(hosts.config(host).reviewer_file(name))
        places.append(hosts.config(host).reviewer_file(f"{name}-reviewer"))
    return places


def describe(
    project: Project, pattern_id: str, entry: LedgerEntry, because: str | None, words: Sequence[str] = ()
) -> Change:
    """Return the pattern's change, in the form that is kept for undoing it. `words` are the person's own."""
    given = because or default_reason(entry, words)
    reason = redacted_line(given, 500)
    context = entry["context"]
    level = level_of(entry)
    change: Change = {"id": pattern_id, "files": [files_of(entry)]}
    if context["kind"] == "instruction" or given in words:
        change["quotes"] = True
    if level == "L3":
        change["files"] = target_files(project, entry["target"] or "")
        change["paragraph"] = _paragraph(pattern_id, context, reason, words)
    elif context["kind"] == "instruction":
        text = _instruction(pattern_id, words)
        change["instruction"] = entries.note(
            "decision", text, details=reason, source="learn", personal=False, always=True
        )
    else:
        rule_id = f"{pattern_id}-{entry['hash'][:4]}"  # a teammate may have a pattern of the same number
        change["rule"] = _rule(context, reason, rule_id, warn=level == "L1")
    return change


def _instruction(pattern_id: str, words: Sequence[str]) -> str:
    if not words:
        raise HarnessError(f"The sessions behind {pattern_id} are no longer on record. Give its words with --as TEXT.")
    return redacted_line(_as_instruction(words[0]), 500)


def _paragraph(pattern_id: str, context: Context, reason: str, words: Sequence[str]) -> str:
    if context["kind"] == "instruction":
        return _instruction(pattern_id, words)
    return say("learn.paragraph", action=contexts.in_words(context), because=reason.rstrip("."))


def _rule(context: Context, reason: str, rule_id: str, *, warn: bool) -> Rule:
    kind = context["kind"]
    if kind in rules.SUBJECTS:
        return rule_book.make(kind, context["subject"], reason, warn=warn, rule_id=rule_id)
    return rule_book.make_requirement(contexts.PUSH, context["subject"], reason, warn=warn, rule_id=rule_id)


def addition(change: Change) -> str:
    """Return the line or the paragraph, to show."""
    if "rule" in change:
        return rule_book.line_of(change["rule"]).strip()
    if "instruction" in change:
        return files.encode(change["instruction"]).decode().strip()
    return change["paragraph"]


def as_already_written(change: Change, text: str) -> Change:
    """Return the change with the line that an approval has left in this text before it was killed, if one has."""
    if "rule" in change:
        return {**change, "rule": rule_book.find(text, change["rule"]["id"]) or change["rule"]}
    if "instruction" not in change:
        return change
    for row in filter(None, map(jsonl.parse, text.split("\n"))):
        if row.get("source") == "learn" and row.get("summary") == change["instruction"]["summary"]:
            earlier: Change = {**change, "instruction": cast(Note, row)}
            if is_in(earlier, DECISIONS, text):
                return earlier
    return change


def added(change: Change, path: str, text: str) -> str:
    """Return a file's text with the change, once."""
    if is_in(change, path, text):
        return text
    if "paragraph" in change:
        return rendering.add_paragraph(path, text, rendering.marked_paragraph(path, change["id"], change["paragraph"]))
    return _with_line(text, addition(change))


def _with_line(text: str, line: str) -> str:
    if text and not text.endswith("\n"):
        text += "\n"
    return f"{text}{line}\n"


def removal_line(change: Change) -> str:
    """Return a line that takes the rule or the instruction out of force. A deleted one would come back in a merge."""
    if "rule" in change:
        return rule_book.removal_line_of(change["rule"]).strip()
    return files.encode(entries.retirement(change["instruction"]["id"], by=None)).decode().strip()


def removed(change: Change, path: str, text: str) -> str:
    """Return a file's text with the change out of force."""
    if not is_in(change, path, text):
        return text
    if "paragraph" in change:
        _, learned = rendering.split_paragraphs(text)
        return text.replace(learned[change["id"]], "")
    return _with_line(text, change.get("removal") or removal_line(change))


def erased(change: Change, path: str, text: str) -> str:
    """Return a file's text without the change, for one that git never saw."""
    if "rule" in change:
        return rule_book.without(text.encode(), change["rule"]["id"]).decode()
    return removed(change, path, text)


def is_in(change: Change, path: str, text: str) -> bool:
    """Return whether a file with this text has the change in force."""
    if "rule" in change:
        return rule_book.find(text, change["rule"]["id"]) is not None
    if "paragraph" in change:
        return change["id"] in rendering.split_paragraphs(text)[1]
    note_id = change["instruction"]["id"]
    rows = [row for line in text.split("\n") if note_id in line and (row := jsonl.parse(line))]
    is_retired = any(jsonl.text_at(row, "retires").startswith(note_id) for row in rows)
    return not is_retired and any(row.get("id") == note_id for row in rows)


def has_been_in(change: Change, text: str) -> bool:
    """Return whether a file with this text has the change's line, in force or not."""
    line = change.get("rule") or change.get("instruction")
    return line is not None and line["id"] in text


def drop_words(change: Change) -> None:
    """Take the person's words out of a reversed change, where they would outlast their session."""
    if "quotes" not in change:
        return
    change.pop("instruction", None)
    change.pop("paragraph", None)
    if "rule" in change:
        change["rule"]["because"] = ""


def mark(change: Change, text: str) -> str:
    """Return a fingerprint that changes when the target does. Other rules and learned paragraphs may come and go."""
    if "instruction" in change:  # it is retired by its id, however it was reworded
        return fingerprint(change["instruction"]["id"])
    if "rule" in change:
        rows = [row for line in text.split("\n") if (row := jsonl.parse(line)) and not rules.is_removal(row)]
        own = [sorted(row.items()) for row in rows if row.get("id") == change["rule"]["id"]]
        return fingerprint(str(own[-1:]))
    rest, learned = rendering.split_paragraphs(text)
    target = rest + learned.get(change["id"], "")
    return fingerprint(target.replace("\r\n", "\n"))
