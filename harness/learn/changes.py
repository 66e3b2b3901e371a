"""What a pattern changes in the project: a rule, a standing instruction, or a paragraph in a skill or a reviewer."""

import os
from collections.abc import Sequence
from functools import partial
from typing import cast

from harness import hosts
from harness.base import HarnessError, counted, files, fingerprint, is_plain_name, jsonl, with_last_line_ended
from harness.base.redact import redacted_line
from harness.guard import rule_book, rules
from harness.learn import contexts, speech
from harness.learn.shapes import Change, LedgerEntry, Level
from harness.memory import entries
from harness.memory.shapes import Note
from harness.project import Project, rendering, say

DECISIONS = ".harness/memory/decisions.jsonl"


def level_of(entry: LedgerEntry) -> Level:
    """Return the level that was judged, or else the one at which such a pattern starts."""
    return entry.get("level", "L2" if entry["type"] == "said" else "L1")


def suggestion(entry: LedgerEntry, words: Sequence[str] = ()) -> str:
    """Return the pattern in one sentence. It quotes an instruction as it was approved, or else from the `words`."""
    context = entry["context"]
    level = level_of(entry)
    target = entry.get("target")
    if context["kind"] == "instruction":
        wording = _as_instruction(words[0]) if words else ""
        if entry["status"] == "applied" and "instruction" in entry["applied"]:
            wording = entry["applied"]["instruction"]["summary"]
        what = f'"{wording}"' if wording else say("learn.unquoted")
        return say("learn.instruction-L3" if level == "L3" else "learn.instruction", what=what, target=target)
    if context["kind"] == "check" and level != "L3":
        return say(f"learn.check-{level}", push=contexts.PUSH, check=context["subject"])
    return say(f"learn.{level}", action=say(f"learn.action-{context['kind']}", **context), target=target)


def files_of(entry: LedgerEntry) -> str:
    """Return where the change goes, to show."""
    if level_of(entry) == "L3":
        return entry["target"] or ""
    return DECISIONS if entry["context"]["kind"] == "instruction" else rules.FILE


def _as_instruction(words: str) -> str:
    """A question that the person keeps asking becomes one for the agent to ask itself."""
    return say("learn.ask-yourself", question=words) if speech.is_question(words) else words[:1].upper() + words[1:]


def default_reason(entry: LedgerEntry, words: Sequence[str]) -> str:
    """Return what the person said as they refused, unless they only asked something, or else the evidence."""
    if entry["type"] == "override" and words and not speech.is_question(words[0]):
        return words[0]
    if entry["type"] == "said":
        return say(f"learn.because-{entry['context']['kind']}", count=counted(entry["count"], "session"))
    return say(f"learn.because-{entry['type']}", count=counted(entry["count"], "time"))


def target_files(project: Project, name: str) -> list[str]:
    """Return each host's copy of the skill or reviewer, relative to the project, or raise an error if none has it."""
    places = []
    for host in hosts.NAMES if is_plain_name(name) else []:
        places.append(f"{hosts.facts(host).SKILLS_FOLDER}/{name}/SKILL.md")
        places += map(hosts.config(host).reviewer_file, (name, f"{name}-reviewer"))
    paths = dict.fromkeys(os.path.realpath(f"{project.root}/{place}") for place in places)
    if found := [path for path in paths if os.path.isfile(path) and path.startswith(f"{project.root}/")]:
        return [project.relative(path) for path in found]
    raise HarnessError(f"This project has no skill or reviewer agent {name!r}. An L3 pattern goes to no other file.")


def describe(project: Project, pattern_id: str, entry: LedgerEntry, words: Sequence[str], because: str = "") -> Change:
    """Return the pattern's change, in the form that is kept for undoing it. `words` are the person's own."""
    given = because or default_reason(entry, words)
    reason = redacted_line(given, 500)
    kind = entry["context"]["kind"]
    subject = entry["context"]["subject"]
    level = level_of(entry)
    paths = target_files(project, files_of(entry)) if level == "L3" else [files_of(entry)]
    change: Change = {"id": pattern_id, "files": paths}
    if kind == "instruction" or given in words:
        change["quotes"] = True
    if kind == "instruction":
        if not words:
            way_out = "Give its words with --as TEXT."
            raise HarnessError(f"The sessions behind {pattern_id} are no longer on record. {way_out}")
        text = redacted_line(_as_instruction(words[0]), 500)
        if level == "L3":
            return {**change, "paragraph": text}
        note = entries.note("decision", text, details=reason, source="learn", personal=False, always=True)
        return {**change, "instruction": note}
    if level == "L3":
        action = say(f"learn.action-{kind}", subject=subject)
        return {**change, "paragraph": say("learn.paragraph", action=action, because=reason.rstrip("."))}
    make = partial(rule_book.make_requirement, contexts.PUSH) if kind == "check" else partial(rule_book.make, kind)
    rule_id = f"{pattern_id}-{entry['hash'][:4]}"  # a teammate may have a pattern of the same number
    return {**change, "rule": make(subject, reason, warn=level == "L1", rule_id=rule_id)}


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
    for row in jsonl.rows_in(text) if "instruction" in change else []:
        if row.get("source") == "learn" and row.get("summary") == change["instruction"]["summary"]:
            earlier: Change = {**change, "instruction": cast(Note, row)}
            if is_in(earlier, text):
                return earlier
    return change


def added(change: Change, path: str, text: str) -> str:
    """Return a file's text with the change, once."""
    if is_in(change, text):
        return text
    if "paragraph" in change:
        return rendering.add_paragraph(path, text, rendering.marked_paragraph(path, change["id"], change["paragraph"]))
    return with_last_line_ended(text) + addition(change) + "\n"


def removal_line(change: Change) -> str:
    """Return a line that takes the rule or the instruction out of force. A deleted one would come back in a merge."""
    if "rule" in change:
        return rule_book.removal_line_of(change["rule"]).strip()
    return files.encode(entries.retirement(change["instruction"]["id"], by=None)).decode().strip()


def removed(change: Change, path: str, text: str, *, is_committed: bool = True) -> str:
    """Return a file's text with the change out of force. A rule that git never saw leaves no trace."""
    if not is_in(change, text):
        return text
    if "paragraph" in change:
        return text.replace(rendering.split_paragraphs(text)[1][change["id"]], "")
    if "rule" in change and not is_committed:
        return rule_book.without(text.encode(), change["rule"]["id"]).decode()
    return with_last_line_ended(text) + change["removal"] + "\n"


def is_in(change: Change, text: str) -> bool:
    """Return whether a file with this text has the change in force."""
    if "rule" in change:
        return rule_book.find(text, change["rule"]["id"]) is not None
    if "paragraph" in change:
        return change["id"] in rendering.split_paragraphs(text)[1]
    note_id = change["instruction"]["id"]
    rows = jsonl.rows_in(text)
    is_retired = any(jsonl.text_at(row, "retires").startswith(note_id) for row in rows)
    return not is_retired and any(row.get("id") == note_id for row in rows)


def mark(change: Change, text: str) -> str:
    """Return a fingerprint that changes when the target does. Other rules and learned paragraphs may come and go."""
    if "instruction" in change:  # it is retired by its id, however it was reworded
        return fingerprint(change["instruction"]["id"])
    if "rule" in change:
        rows = jsonl.rows_in(text)
        own = [row for row in rows if row.get("id") == change["rule"]["id"] and not rules.is_removal(row)]
        return fingerprint(str([sorted(row.items()) for row in own[-1:]]))
    rest, learned = rendering.split_paragraphs(text)
    target = rest + learned.get(change["id"], "")
    return fingerprint(target.replace("\r\n", "\n"))
