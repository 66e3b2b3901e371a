"""Our handlers among the hooks of a shared file. They are known by their command, so they need no record."""

import re

from harness.base.shapes import Json
from harness.hosts.setup import HOOK_LAUNCHER, HOOKS_KEY, command_of, handlers
from harness.install.settings_edit import SettingsEdit

_OUR_HOOK = re.compile(re.escape(HOOK_LAUNCHER))
_LEGACY_HOOK = re.compile(r"\.harness/scripts/(memory-[\w-]*|scratchpad-[\w-]*|checkpoint-recall|budget-monitor)\.sh")


def wire(edit: SettingsEdit, wanted: dict[str, list[Json]]) -> None:
    """Make the wanted groups, given by event, the only ones of ours.

    A handler that is already there stays in its place, because a host may tie its trust to the position.
    """
    commands = {event: command_of(handlers(groups[0])[0]) for event, groups in wanted.items()}
    present = edit.value_at([HOOKS_KEY])
    if isinstance(present, dict):
        _unwire_outdated(edit, present, commands)
    for event, groups in wanted.items():
        existing = edit.ensure_list([HOOKS_KEY, event])
        wired = [command_of(handler) for group in existing for handler in handlers(group)]
        if commands[event] not in wired:
            existing.extend(groups)


def _unwire_outdated(edit: SettingsEdit, present: Json, commands: dict[str, str]) -> None:
    """Drop our handlers that are no longer wanted and, if any are wanted, those of CCC-MAGI that they replace."""
    for event, groups in list(present.items()):
        if not isinstance(groups, list):
            continue
        _drop(groups, _OUR_HOOK, keep=commands.get(event))
        if not commands:
            continue
        if count := _drop(groups, _LEGACY_HOOK):
            edit.notes.append(f"Unwired {count} of CCC-MAGI's memory hooks under {event} in {edit.name}.")
            if not groups and event not in commands:
                del present[event]


def _drop(groups: list[Json], unwanted: re.Pattern[str], keep: str | None = None) -> int:
    """Remove the matching handlers, and each group that this empties. Return the number of handlers removed."""
    count = 0
    for group in groups.copy():
        before = handlers(group)
        kept = [each for each in before if command_of(each) == keep or not unwanted.search(command_of(each))]
        if len(kept) == len(before):
            continue
        count += len(before) - len(kept)
        group[HOOKS_KEY] = kept
        if not kept:
            groups.remove(group)
    return count
