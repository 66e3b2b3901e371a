"""Writing `constitution.md`, or setting slots in the one that is there."""

import tomllib

import tomlkit

from harness.base import files
from harness.base.errors import HarnessError, UsageError
from harness.base.shapes import Json
from harness.base.text import fingerprint
from harness.install import stack
from harness.install.plan import Plan
from harness.install.record import Record
from harness.project import slot_block
from harness.project.rendering import render, toml_value

PATH = "constitution.md"
_SHOWN = ("project_name", "hosts", "archive_after_days", "scratchpad_mode", "disable", "mcp_servers", "auditor_model")


def parse_assignments(assignments: list[str]) -> Json:
    """`SLOT=VALUE`, where VALUE is TOML or else a string."""
    values = {}
    for assignment in assignments:
        name, equals, raw = (part.strip() for part in assignment.partition("="))
        if not equals or not name:
            raise UsageError(f"--set {assignment}: write it as SLOT=VALUE.")
        try:
            (value,) = tomllib.loads(f"value = {raw}").values()
        except ValueError:
            value = raw
        wants_text = isinstance(slot_block.defaults().get(name), str)
        values[name] = raw if wants_text and not isinstance(value, str) else value
    try:
        slot_block.validate(values, "--set")
    except HarnessError as error:
        raise UsageError(str(error)) from None
    return values


def has_slots(root: str) -> bool:
    return slot_block.locate(slot_block.read_document(f"{root}/{PATH}")) is not None


def first_values(root: str) -> tuple[Json, Json]:
    """The slots for a new constitution, and those values of a CCC-MAGI install that fit no slot."""
    values, carried = {"project_name": stack.project_name(root)}, {}
    earlier = files.read_json(f"{root}/.harness/state/install.json").get("slots")
    for name, value in earlier.items() if isinstance(earlier, dict) else ():
        if name.startswith("_comment") or value in (None, ""):
            continue
        candidate = {name: str(value).lower() if name == "auditor_model" else value}
        try:
            slot_block.validate(candidate)
            values |= candidate
        except HarnessError:
            carried[name] = value
    return values, carried


def update(plan: Plan, record: Record, path: str, changes: Json) -> Json:
    """All slots as they will stand."""
    text = plan.read(path)
    span = slot_block.locate(text or "")
    if text is not None and span:
        present = slot_block.parse(text)
        slot_block.validate(present | changes)
        document = tomlkit.parse(text[span[0] : span[1]].replace("\r\n", "\n"))
        if changed := {name: value for name, value in changes.items() if present.get(name) != value}:
            for name, value in changed.items():
                if isinstance(document.get(name), tomlkit.items.AoT):
                    del document[name]
                document[name] = tomlkit.value(toml_value(value))
            text = text[: span[0]] + _with_line_ends_of(text, tomlkit.dumps(document)) + text[span[1] :]
    else:
        addition = _with_line_ends_of(text or "", _addition(plan.project.root, text, changes))
        record.content["constitution"] = {
            "existed": text is not None,
            "added": len(addition),
            "mark": fingerprint(addition),
        }
        text = (text or "") + addition
    plan.write(path, text)
    return slot_block.defaults() | slot_block.parse(text)


def take_out(plan: Plan, record: Record) -> None:
    """Only what still stands as we wrote it."""
    ours, text = record.content.pop("constitution", None), plan.read(PATH)
    if ours and text and fingerprint(text[-ours["added"] :]) == ours["mark"]:
        plan.write(PATH, text[: -ours["added"]] or ("" if ours["existed"] else None))
    elif text:
        plan.notes.append(f"Kept {PATH}, which holds your own words or settings.")


def _addition(root: str, prose: str | None, changes: Json) -> str:
    values, carried = first_values(root)
    values |= changes
    if len(values.get("hosts", ())) == 1:
        values.setdefault("auditor_model", values["hosts"][0])
    slots = {name: slot_block.defaults()[name] for name in _SHOWN} | values
    slot_block.validate(slots)
    if prose is None:
        stacks = sorted({package.stack for package in stack.packages(root)})
        opening = render("templates/project/constitution.md", name=slots["project_name"], stacks=stacks)
    else:
        opening = "" if prose.endswith("\n") else "\n"
    return opening + render("templates/project/settings.md", slots=slots, carried=carried)


def _with_line_ends_of(model: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in model else text
