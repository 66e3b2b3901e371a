"""The line in git's pre-commit hook that runs the commit gate."""

import os
import re

from harness.base import HarnessError
from harness.guard import gate
from harness.guard.gate import EXECUTABLE, FRAMEWORK_MARK, LEFTHOOK_MARK
from harness.install import hook_managers
from harness.install.plan import Plan
from harness.project import Project, say

_NAME = "pre-commit"
_MOVED_NAME = "pre-commit.before-harness"  # the user's own hook, if it is no shell script
FILE_NAMES = (_NAME, _MOVED_NAME)

_SHEBANG = "#!/bin/sh\n"
_CALL_MOVED = f'exec "$(dirname "$0")/{_MOVED_NAME}" "$@"\n'
_SHELL = re.compile(r"\b(ba|da|z|k)?sh\b")
_READS_OWN_NAME = re.compile(r"argv\[[01]\]|\$0|__file__|__filename|PROGRAM_NAME")


class _Hook:
    """A hook's file as the plan has it."""

    def __init__(self, plan: Plan, path: str) -> None:
        self._plan = plan
        self.path = path
        self.line = gate.hook_line(plan.project)
        folder = os.path.dirname(path)
        self._moved_path = f"{folder}/{_MOVED_NAME}"
        self._is_compiled = False
        try:
            text = plan.read(path)
        except HarnessError:
            text = ""
            self._is_compiled = True
        self.exists = text is not None
        self.text = text or _SHEBANG
        self.has_line = self.line.strip() in map(str.strip, self.text.split("\n"))
        self._first_line, _, self._body = self.text.partition("\n")
        self.is_shell = not self._first_line.startswith("#!") or bool(_SHELL.search(self._first_line))
        self.is_in_git_dir = path.startswith(plan.project.common_dir + "/")
        self.may_edit = plan.may_change(path) and _is_inside(plan.project, path)
        is_run_by_husky = folder.endswith("/.husky") or os.path.isdir(f"{folder}/{gate.HUSKY_FOLDER}")
        # Git skips a hook from which the user has taken the execute bit.
        self.is_dormant = self.exists and not is_run_by_husky and not os.access(path, os.X_OK)

    def can_take_line(self) -> bool:
        if self._is_compiled or self.is_dormant or not _is_inside(self._plan.project, os.path.realpath(self.path)):
            return False
        can_be_renamed = self.is_in_git_dir and not os.path.islink(self.path) and not _READS_OWN_NAME.search(self._body)
        return self.is_shell or can_be_renamed

    def add_line(self) -> None:
        """Put the line first, because a hook often ends in `exec` or `exit`."""
        if not self.is_shell:
            self._plan.write(self._moved_path, self.text, EXECUTABLE)
            self._plan.write(self.path, _SHEBANG + self.line + _CALL_MOVED)
        elif self.text.startswith("#!"):
            self._plan.write(self.path, f"{self._first_line}\n{self.line}{self._body}", EXECUTABLE)
        else:
            self._plan.write(self.path, self.line + self.text, EXECUTABLE)

    def remove_line(self) -> None:
        if self.line not in self.text or not self.may_edit:
            return
        rest = self.text.replace(self.line, "")
        if rest == _SHEBANG + _CALL_MOVED:
            self._plan.write(self.path, self._plan.read(self._moved_path))
            self._plan.write(self._moved_path, None)
        else:
            self._plan.write(self.path, None if rest == _SHEBANG else rest)

    def how_to_add_line(self) -> str:
        left = f"Left the git hook {self.path} alone"
        if self.is_dormant:
            return f"{left}: git skips it. Make it executable, and run `harness init` again."
        return f"{left}. To run the commit gate, have it run this line:\n  {self.line.strip()}"


def hook_in(plan: Plan) -> str | None:
    """Plan the gate's line, or a note on how to add it. Return the hook's path if it is new in the working tree."""
    if not plan.project.top:
        plan.notes.append(say("install.no-repository"))
        return None
    hook = _Hook(plan, _hook_path(plan.project))
    has_stand_in = _join_husky(plan, hook)
    in_lefthook = hook_managers.join_lefthook(plan)
    in_simple = hook_managers.join_simple_git_hooks(plan)
    # Until git's hook is lefthook's to write, ours serves.
    if in_lefthook and LEFTHOOK_MARK in hook.text:
        hook.remove_line()  # or the gate would run twice
        return None
    if in_lefthook and not hook.exists and os.path.exists(f"{hook.path}.old"):
        # It could not move ours aside, and would give up.
        plan.notes.append("Run `lefthook install` to switch the commit gate on.")
        return None
    if FRAMEWORK_MARK in hook.text and not hook.has_line:
        hook = _Hook(plan, f"{hook.path}.legacy")  # the framework rewrites its own file, and runs this one
    if hook.has_line and not hook.is_dormant:
        return None
    if not hook.may_edit or not hook.can_take_line():
        if not has_stand_in:
            plan.notes.append(hook.how_to_add_line())
        return None
    hook.add_line()
    if LEFTHOOK_MARK in hook.text or (gate.SIMPLE_MARK in hook.text and not in_simple):
        plan.notes.append(say("install.gate-will-be-erased", line=hook.line.strip()))
    return None if hook.exists or hook.is_in_git_dir else os.path.relpath(hook.path, plan.project.root)


def hook_out(plan: Plan) -> None:
    """Plan the removal of the gate's line, from every place where `hook_in` may have put it."""
    project = plan.project
    if not project.top:
        return
    current = _hook_path(project)
    default = f"{project.common_dir}/hooks/{_NAME}"
    # Each manager has its own name for a hook that it has moved aside.
    for path in (current, f"{current}.legacy", default, f"{default}.legacy", f"{default}.old", *_husky_hooks(project)):
        _Hook(plan, path).remove_line()
    hook_managers.leave(plan)
    stand_in = gate.stand_in(project)
    if all(plan.read(path) == text for path, text in stand_in.items()):
        for path in stand_in:
            plan.write(path, None)


def _hook_path(project: Project) -> str:
    return f"{gate.hooks_folder(project).removesuffix('/' + gate.HUSKY_FOLDER)}/{_NAME}"


def _husky_hooks(project: Project) -> list[str]:
    return [f"{base}/.husky/{_NAME}" for base in (project.root, project.top) if os.path.isdir(f"{base}/.husky")]


def _join_husky(plan: Plan, current: _Hook) -> bool:
    """Provide for the time before and after `npm install` sets husky up. Return whether our hook stands in for it."""
    for path in _husky_hooks(plan.project)[:1]:
        hook = _Hook(plan, path)
        is_waiting = current.is_in_git_dir and not plan.off_limits and not hook.has_line
        if is_waiting and hook.is_shell and hook.can_take_line():
            hook.add_line()
    stand_in = gate.stand_in(plan.project)
    if not stand_in or os.path.exists(gate.hook_path(plan.project)):
        return False
    for path, text in stand_in.items():
        if plan.read(path) is None:
            plan.write(path, text, EXECUTABLE)
    return True


def _is_inside(project: Project, path: str) -> bool:
    """Return whether the path is this repository's. A hook elsewhere may serve other repositories too."""
    return path.startswith((project.top + "/", project.common_dir + "/"))
