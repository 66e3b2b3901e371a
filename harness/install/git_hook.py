"""The line in git's pre-commit hook that runs the commit gate."""

import os
import re

from harness.base import HarnessError
from harness.guard import gate
from harness.guard.gate import EXECUTABLE, FRAMEWORK_MARK, LEFTHOOK_MARK
from harness.install import hook_managers
from harness.install.plan import Plan
from harness.project import Project

_NAME = "pre-commit"
_MOVED_NAME = "pre-commit.before-harness"  # the user's own hook, if it is no shell script
FILE_NAMES = (_NAME, _MOVED_NAME)

_SHEBANG = "#!/bin/sh\n"
_CALL_MOVED = f'exec "$(dirname "$0")/{_MOVED_NAME}" "$@"\n'
_SIMPLE_MARK = "SKIP_SIMPLE_GIT_HOOKS"
_SHELL = re.compile(r"\b(ba|da|z|k)?sh\b")
_READS_OWN_NAME = re.compile(r"argv\[[01]\]|\$0|__file__|__filename|PROGRAM_NAME")


class _Hook:
    """A hook's file as the plan has it."""

    def __init__(self, plan: Plan, path: str) -> None:
        self.path = path
        self.moved_path = f"{os.path.dirname(path)}/{_MOVED_NAME}"
        self.is_in_git_dir = path.startswith(plan.project.common_dir + "/")
        folder = os.path.dirname(path)
        self.is_run_by_husky = folder.endswith("/.husky") or os.path.isdir(f"{folder}/{gate.HUSKY_FOLDER}")
        try:
            text = plan.read(path)
            self.is_compiled = False
        except HarnessError:
            text = ""
            self.is_compiled = True
        self.exists = text is not None
        self.text = text or ""

    @property
    def is_shell(self) -> bool:
        first_line = self.text.partition("\n")[0]
        return not first_line.startswith("#!") or bool(_SHELL.search(first_line))

    @property
    def is_dormant(self) -> bool:
        """Whether git skips it, as it does when the user has taken away its execute bit."""
        return self.exists and not self.is_run_by_husky and not os.access(self.path, os.X_OK)

    @property
    def can_be_renamed(self) -> bool:
        body = self.text.partition("\n")[2]
        return self.is_in_git_dir and not os.path.islink(self.path) and not _READS_OWN_NAME.search(body)

    def has_line(self, line: str) -> bool:
        return line.strip() in [each.strip() for each in self.text.split("\n")]


def hook_in(plan: Plan) -> str | None:
    """Plan the gate's line, or a note on how to add it. Return the hook's path if it is new in the working tree."""
    project = plan.project
    if not project.top:
        plan.notes.append(
            "This is not a git repository, so there is no commit gate. Run `harness init` again once it is."
        )
        return None
    line = gate.hook_line(project)
    hook = _Hook(plan, _hook_path(project))
    has_stand_in = _join_husky(plan, hook)
    in_lefthook = hook_managers.join_lefthook(plan)
    in_simple = hook_managers.join_simple_git_hooks(plan)
    if in_lefthook and _leave_to_lefthook(plan, hook):
        return None
    if FRAMEWORK_MARK in hook.text and not hook.has_line(line):
        hook = _Hook(plan, f"{hook.path}.legacy")  # the framework rewrites its own file, and runs this one
    if hook.has_line(line) and not hook.is_dormant:
        return None
    if not _may_edit(plan, hook) or not _can_take_line(project, hook):
        if not has_stand_in:
            plan.notes.append(_how_to_add(hook, line))
        return None
    _add_line(plan, hook, line)
    if LEFTHOOK_MARK in hook.text or (_SIMPLE_MARK in hook.text and not in_simple):
        plan.notes.append(
            "Your hook manager will erase the commit gate from git's hook, and harness could not edit its config. "
            f"Have it run this line before a commit:\n  {line.strip()}"
        )
    if hook.exists or hook.is_in_git_dir:
        return None
    return os.path.relpath(hook.path, project.root)


def hook_out(plan: Plan) -> None:
    """Plan the removal of the gate's line, from every place where `hook_in` may have put it."""
    project = plan.project
    if not project.top:
        return
    line = gate.hook_line(project)
    current = _hook_path(project)
    default = f"{project.common_dir}/hooks/{_NAME}"
    # Each manager has its own name for a hook that it has moved aside.
    for path in (current, f"{current}.legacy", default, f"{default}.legacy", f"{default}.old", *_husky_hooks(project)):
        hook = _Hook(plan, path)
        if line in hook.text and _may_edit(plan, hook):
            _remove_line(plan, hook, line)
    hook_managers.leave(plan)
    stand_in = gate.stand_in(project)
    if all(plan.read(path) == text for path, text in stand_in.items()):
        for path in stand_in:
            plan.write(path, None)


def _hook_path(project: Project) -> str:
    folder = gate.hooks_folder(project)
    if os.path.basename(folder) == gate.HUSKY_FOLDER:
        folder = os.path.dirname(folder)
    return f"{folder}/{_NAME}"


def _husky_hooks(project: Project) -> list[str]:
    folders = dict.fromkeys(f"{base}/.husky" for base in (project.root, project.top))
    return [f"{folder}/{_NAME}" for folder in folders if os.path.isdir(folder)]


def _join_husky(plan: Plan, current: _Hook) -> bool:
    """Provide for the time before and after `npm install` sets husky up. Return whether our hook stands in for it."""
    project = plan.project
    line = gate.hook_line(project)
    for path in _husky_hooks(project)[:1]:
        hook = _Hook(plan, path)
        is_waiting = current.is_in_git_dir and not plan.off_limits and not hook.has_line(line)
        if is_waiting and hook.is_shell and _can_take_line(project, hook):
            _add_line(plan, hook, line)
    stand_in = gate.stand_in(project)
    if not stand_in or os.path.exists(gate.hook_path(project)):
        return False
    for path, text in stand_in.items():
        if plan.read(path) is None:
            plan.write(path, text, EXECUTABLE)
    return True


def _leave_to_lefthook(plan: Plan, hook: _Hook) -> bool:
    """Return whether git's hook is lefthook's to write. Until it is, ours serves."""
    line = gate.hook_line(plan.project)
    if LEFTHOOK_MARK in hook.text:
        if line in hook.text and _may_edit(plan, hook):
            _remove_line(plan, hook, line)  # or the gate would run twice
        return True
    if not hook.exists and os.path.exists(f"{hook.path}.old"):  # it could not move ours aside, and would give up
        plan.notes.append("Run `lefthook install` to switch the commit gate on.")
        return True
    return False


def _how_to_add(hook: _Hook, line: str) -> str:
    if hook.is_dormant:
        return f"Left the git hook {hook.path} alone: git skips it. Make it executable, and run `harness init` again."
    return f"Left the git hook {hook.path} alone. To run the commit gate, have it run this line:\n  {line.strip()}"


def _is_inside(project: Project, path: str) -> bool:
    """Return whether the path is this repository's. A hook elsewhere may serve other repositories too."""
    return path.startswith((project.top + "/", project.common_dir + "/"))


def _may_edit(plan: Plan, hook: _Hook) -> bool:
    return plan.may_change(hook.path) and _is_inside(plan.project, hook.path)


def _can_take_line(project: Project, hook: _Hook) -> bool:
    links_outside = not _is_inside(project, os.path.realpath(hook.path))
    if links_outside or hook.is_compiled or hook.is_dormant:
        return False
    return hook.is_shell or hook.can_be_renamed


def _add_line(plan: Plan, hook: _Hook, line: str) -> None:
    """Put the line first, because a hook often ends in `exec` or `exit`."""
    text = hook.text or _SHEBANG
    if not hook.is_shell:
        plan.write(hook.moved_path, text, EXECUTABLE)
        plan.write(hook.path, _SHEBANG + line + _CALL_MOVED)
    elif text.startswith("#!"):
        shebang, _, body = text.partition("\n")
        plan.write(hook.path, f"{shebang}\n{line}{body}", EXECUTABLE)
    else:
        plan.write(hook.path, line + text, EXECUTABLE)


def _remove_line(plan: Plan, hook: _Hook, line: str) -> None:
    rest = hook.text.replace(line, "")
    if rest == _SHEBANG + _CALL_MOVED:
        plan.write(hook.path, plan.read(hook.moved_path))
        plan.write(hook.moved_path, None)
    elif rest == _SHEBANG:
        plan.write(hook.path, None)
    else:
        plan.write(hook.path, rest)
