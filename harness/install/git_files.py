"""Our marked blocks in git's ignore and attribute files, and which files git tracks."""

import os
import re
from collections.abc import Callable

from harness.install import text_edit
from harness.install.plan import Plan
from harness.project import Project, git


def tracked(project: Project) -> Callable[[str], bool]:
    """Return a test of whether git tracks a path, or the file that it links to."""
    listed = git.paths(project.top, "ls-files") if project.top else []
    paths = {f"{project.top}/{path}" for path in listed}

    def is_tracked(path: str) -> bool:
        absolute = os.path.join(project.root, path)
        return absolute in paths or os.path.realpath(absolute) in paths

    return is_tracked


def set_block(plan: Plan, path: str, lines: list[str], label: str = "harness") -> None:
    """Make these lines our block in the file. With none, the block goes, and so does a file that held nothing else."""
    text = plan.read(path) or ""
    name = re.escape(label)
    rest = re.sub(rf"^# >>> {name}\r?\n.*?^# <<< {name}(\r?\n|\Z)", "", text, flags=re.M | re.S)
    if lines:
        block = "\n".join([f"# >>> {label}", *lines, f"# <<< {label}"]) + "\n"
        if block not in text_edit.plain(text):
            plan.write(path, text_edit.with_last_line_ended(rest) + block)
    elif rest != text:
        plan.write(path, rest or None)


def hide(plan: Plan, paths: list[str]) -> None:
    """Have git ignore these paths of ours and no others, in this clone alone."""
    project = plan.project
    if not project.top:
        return
    inside = project.root.removeprefix(project.top)
    patterns = [_literal_pattern(f"{inside}/{path}") for path in sorted(paths)]
    set_block(plan, f"{project.common_dir}/info/exclude", patterns, f"harness{inside}")


def _literal_pattern(path: str) -> str:
    return re.sub(r"([*?\[\\])", r"\\\1", path)
