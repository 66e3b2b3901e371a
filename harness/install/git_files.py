"""Our part in git's own files: the pre-commit hook, and marked blocks in ignore and attribute files."""

import os
import re
import shlex
from collections.abc import Callable

from harness import git
from harness.errors import HarnessError
from harness.guard.commit_check import GATE_MARK
from harness.install.plan import Plan
from harness.project import USER_FOLDER, Project

_SHEBANG, _MOVED = "#!/bin/sh\n", "pre-commit.before-harness"
_CALL_MOVED = f'exec "$(dirname "$0")/{_MOVED}" "$@"\n'


def tracked(project: Project) -> Callable[[str], bool]:
    paths = {f"{project.top}/{path}" for path in git.paths(project.top, "ls-files")} if project.top else set()

    def is_tracked(path: str) -> bool:
        path = os.path.join(project.root, path)
        return path in paths or os.path.realpath(path) in paths

    return is_tracked


def set_block(plan: Plan, path: str, lines: list[str], label: str = "harness") -> None:
    """With no lines, the block goes."""
    text = plan.read(path) or ""
    block = "".join(f"{line}\n" for line in (f"# >>> {label}", *lines, f"# <<< {label}")) if lines else ""
    if block and block in text.replace("\r\n", "\n"):
        return
    name = re.escape(label)
    rest = re.sub(rf"^# >>> {name}\r?\n.*?^# <<< {name}(\r?\n|\Z)", "", text, flags=re.M | re.S)
    if block or rest != text:
        plan.write(path, rest + "\n" * bool(block and rest and not rest.endswith("\n")) + block or None)


def hide(plan: Plan, paths: list[str]) -> None:
    """From git, in this clone alone."""
    project = plan.project
    if project.top:
        inside = project.root[len(project.top) :]
        patterns = [re.sub(r"([*?\[\\])", r"\\\1", f"{inside}/{path}") for path in sorted(paths)]
        set_block(plan, f"{project.common_dir}/info/exclude", patterns, f"harness{inside}")


def gate_line(project: Project) -> str:
    """It does nothing for a teammate who has not installed harness."""
    launcher, inside = f'"$HOME/{USER_FOLDER}/bin/harness"', project.root[len(project.top) + 1 :]
    call = f"(cd {shlex.quote(inside)} && {launcher} gate)" if inside else f"{launcher} gate"
    return f"[ ! -x {launcher} ] || {call} || exit 1 {GATE_MARK}\n"


def _hook_file(project: Project) -> str:
    folder = git.run(project.top, "rev-parse", "--git-path", "hooks").strip()
    folder = os.path.realpath(os.path.join(project.top, folder))
    if os.path.basename(folder) == "_":
        folder = os.path.dirname(folder)  # husky generates `_`, whose hooks call those in the folder above
    return f"{folder}/pre-commit"


def _is_own(project: Project, hook: str) -> bool:
    return hook.startswith((project.top + "/", project.common_dir + "/"))


def hook_in(plan: Plan, off_limits: Callable[[str], bool] | None) -> str | None:
    """The hook's path if it is new and lies in the working tree."""
    project = plan.project
    if not project.top:
        plan.notes.append(
            "This is not a git repository, so there is no commit gate. Run `harness init` again once it is."
        )
        return None
    hook, line = _hook_file(project), gate_line(project)
    text = _hook_text(hook, plan)
    if line in (text or "").replace("\r\n", "\n") or line in (_hook_text(f"{hook}.legacy", plan) or ""):
        return None
    in_git_dir = hook.startswith(project.common_dir + "/")
    first, newline, rest = (text or _SHEBANG).partition("\n")
    is_shell = not first.startswith("#!") or re.search(r"\b(ba|da|z|k)?sh\b", first)
    is_dormant = text is not None and in_git_dir and not os.access(hook, os.X_OK)
    is_shared = not _is_own(project, hook) or not _is_own(project, os.path.realpath(hook))
    can_edit = text != "\0" and (is_shell or (in_git_dir and not os.path.islink(hook)))
    if is_shared or is_dormant or not can_edit or (off_limits and off_limits(hook)):
        plan.notes.append(
            f"Left the git hook {hook} alone. To run the commit gate, have it run this line:\n  {line.strip()}"
        )
    elif not is_shell:
        plan.write(f"{os.path.dirname(hook)}/{_MOVED}", text, 0o777)
        plan.write(hook, _SHEBANG + line + _CALL_MOVED)
    else:  # first, because a hook often ends in `exec` or `exit`
        plan.write(hook, f"{first}\n{line}{rest}" if first.startswith("#!") else line + first + newline + rest, 0o777)
        if text is None and not in_git_dir:
            return os.path.relpath(hook, project.root)
    return None


def hook_out(plan: Plan, off_limits: Callable[[str], bool] | None) -> None:
    project = plan.project
    if not project.top:
        return
    line, current, default = gate_line(project), _hook_file(project), f"{project.common_dir}/hooks/pre-commit"
    for hook in dict.fromkeys((current, f"{current}.legacy", default)):
        text = _hook_text(hook, plan) or ""
        if line not in text or not _is_own(project, hook) or (off_limits and off_limits(hook)):
            continue
        rest, moved = text.replace(line, ""), f"{os.path.dirname(hook)}/{_MOVED}"
        if rest == _SHEBANG + _CALL_MOVED:
            plan.write(hook, plan.read(moved))
            plan.write(moved, None)
        else:
            plan.write(hook, None if rest == _SHEBANG else rest)


def _hook_text(hook: str, plan: Plan) -> str | None:
    """A NUL stands for a compiled program."""
    try:
        return plan.read(hook)
    except HarnessError:
        return "\0"
