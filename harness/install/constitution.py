"""Writing `constitution.md`, or setting slots in the one that is there."""

import os
import tomllib

import tomlkit

from harness.base import HarnessError, Json, UsageError, files, fingerprint, jsonl, with_lf, with_line_ends_of
from harness.install import stack
from harness.install.plan import Plan
from harness.install.receipt import Appended, Record
from harness.project import CONSTITUTION, Slots, slot_block
from harness.project.rendering import render, toml_value
from harness.project.slots import users_file

_SHOWN = ("project_name", "hosts", "archive_after_days", "scratchpad_mode", "disable", "mcp_servers", "auditor_model")
_OF_THE_PROJECT = {"hosts", "mcp_servers"}  # they decide which files are committed


def parse_assignments(assignments: tuple[str, ...]) -> Json:
    """Return the checked values of `SLOT=VALUE` words, where VALUE is TOML or else a string."""
    values = {}
    for assignment in assignments:
        left, equals, right = assignment.partition("=")
        name = left.strip()
        if not equals or not name:
            raise UsageError(f"--set {assignment}: write it as SLOT=VALUE.")
        values[name] = _typed_value(name, right.strip())
    try:
        slot_block.validate(values, "--set")
    except HarnessError as error:
        raise UsageError(str(error)) from None
    return values


def _typed_value(name: str, written: str) -> object:
    try:
        (value,) = tomllib.loads(f"value = {written}").values()
    except ValueError:
        return written
    wants_text = isinstance(slot_block.defaults().get(name), str)  # a project may be called 2048
    return written if wants_text and not isinstance(value, str) else value


def has_slots(root: str) -> bool:
    return slot_block.locate(slot_block.read_document(f"{root}/{CONSTITUTION}")) is not None


def first_values(root: str) -> tuple[Json, Json]:
    """Return the slots for a new constitution, and those values of a CCC-MAGI install that fit no slot."""
    values: Json = {"project_name": stack.project_name(root)}
    carried = {}
    for name, value in jsonl.object_at(files.read_json(f"{root}/.harness/state/install.json"), "slots").items():
        if value in (None, "") or name.startswith("_comment"):
            continue
        candidate = {name: str(value).lower() if name == "auditor_model" else value}
        try:
            slot_block.validate(candidate)
            values.update(candidate)
        except HarnessError:
            carried[name] = value
    return values, carried


def update(plan: Plan, record: Record, path: str, changes: Json) -> Slots:
    """Plan the constitution with these slots changed, and return all slots as they will stand."""
    before = plan.read(path)
    text = before or ""
    if span := slot_block.locate(text):
        text = _with_slots_set(text, span, changes, os.path.dirname(path))
    else:
        addition = with_line_ends_of(text, _addition(plan.project.root, before, changes))
        appended = Appended(existed=before is not None, added=len(addition), mark=fingerprint(addition))
        record.content["constitution"] = appended
        text += addition
    plan.write(path, text)
    values, warnings = slot_block.known_values(text, os.path.dirname(path))
    plan.notes.extend(warnings)
    return slot_block.with_defaults(values)


def take_out(plan: Plan, record: Record) -> None:
    """Plan the removal of the text that we appended, if it still stands as we wrote it."""
    ours = record.content["constitution"]
    record.content["constitution"] = None
    text = plan.read(CONSTITUTION)
    if not text:
        return
    if not ours or fingerprint(text[-ours["added"] :]) != ours["mark"]:
        plan.notes.append(f"Kept {CONSTITUTION}, which holds your own words or settings.")
        return
    rest = text[: -ours["added"]]
    plan.write(CONSTITUTION, rest if rest or ours["existed"] else None)


def _with_slots_set(text: str, span: tuple[int, int], changes: Json, root: str) -> str:
    present, _ = slot_block.known_values(text, root)
    slot_block.validate(present | changes)
    changed = {name: value for name, value in changes.items() if present.get(name) != value}
    if not changed:
        return text
    start, end = span
    document = tomlkit.parse(with_lf(text[start:end]))
    for name, value in changed.items():
        if isinstance(document.get(name), tomlkit.items.AoT):
            del document[name]  # in the place of [[tables]], a plain key could land inside the table above
        document[name] = tomlkit.value(toml_value(value))
    return text[:start] + with_line_ends_of(text, tomlkit.dumps(document)) + text[end:]


def _addition(root: str, prose: str | None, changes: Json) -> str:
    """Return the settings that go after the user's prose, or a whole constitution if there is none."""
    values, carried = first_values(root)
    values.update(changes)
    if len(values.get("hosts", ())) == 1:
        values.setdefault("auditor_model", values["hosts"][0])
    defaults: Json = dict(slot_block.defaults())
    # A default that is written out would go over the person's own value.
    users = slot_block.read(users_file()).keys() - _OF_THE_PROJECT
    slots = {name: defaults[name] for name in _SHOWN if name not in users} | values
    slot_block.validate(slots)
    settings = render("templates/project/settings.md", slots=slots, carried=carried)
    if prose is None:
        stacks = sorted({package.stack for package in stack.packages(root)})
        return render("templates/project/constitution.md", name=slots["project_name"], stacks=stacks) + settings
    return settings if prose.endswith("\n") else "\n" + settings
