"""Running one package's type check. What this machine lacks for it is found here, and never written into a script."""

import ast
import contextlib
import os
import re
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path

from harness.base import files
from harness.guard import checkout_copy, tools
from harness.project import Project, git

TRIALS = "type-trials.json"  # outside the project: for each check that `init` has tried, why it failed, or nothing
_TRIAL_SECONDS = 120
_VERSION_WORDS = {**dict.fromkeys(("mypy", "pyright", "tsc", "cargo"), "--version"), "go": "version"}
_READ_BY_CHECKERS = "py pyi ts tsx mts cts js jsx mjs cjs vue svelte go mod rs json toml ini cfg"
_PLACEHOLDER = r"\{\{|\{%|\{#|<%|\$\{|\$[A-Za-z_]"


def label(folder: str, command: str) -> str:
    return f"`{command}`" if folder == "." else f"`{command}` in {folder}"


def passes(project: Project, folder: str, command: str, tell: Callable[[str], None]) -> bool:
    """Run the check on what is staged. One that cannot run here passes, and says so."""
    check = label(folder, command)
    if failed_trial := files.read_json(project.outside(TRIALS)).get(check):
        tell(f"{check} is left out: it {failed_trial}. `harness init` tries it again.")
        return True
    package = Path(project.root, folder)
    if not package.is_dir():
        if git.paths(project.root, "ls-files", "--", folder):  # else the commit removes it
            tell(f"{folder} is not checked out, so {check} did not check this commit.")
        return True
    lack = lacking(project, folder, command)
    if not lack and _succeeds(project, package, command, staged=True):
        return True
    lack = lack or _broken_tool(project, package, command)
    if lack:
        tell(f"{lack}, so {check} did not check this commit.")
    elif _differs_from_index(project):
        tell("That is of what is staged, which differs from the files on disk.")
    return bool(lack)


def trial(project: Project, folder: str, command: str) -> str:
    """Run the check on the working tree, and return how it failed. Empty if it passed."""
    try:
        has_passed = _succeeds(project, Path(project.root, folder), command, staged=False)
    except subprocess.TimeoutExpired:
        return f"took over {_TRIAL_SECONDS} seconds at `init`"
    return "" if has_passed else "already failed at `init`"


def lacking(project: Project, folder: str, command: str) -> str:
    """Return what this machine lacks to run the check, or an empty string."""
    package = Path(project.root, folder)
    program = _program(command)
    is_plain_name = re.fullmatch(r"[\w.-]+", program) and program not in ("cd", "exec", "export", "if", "for", ".")
    if is_plain_name and not tools.find(project, package, program):
        return f"{program} is not installed"
    needs_libraries = program == "tsc" and tools.node_dependencies(package) - {"typescript"}
    if needs_libraries and not any((home / "node_modules").is_dir() for home in tools.homes(project, package)):
        return "node_modules is not installed"
    return ""


def _program(command: str) -> str:
    return command.strip().partition(" ")[0]


def _broken_tool(project: Project, package: Path, command: str) -> str:
    """A version manager leaves a program on the PATH that has no tool behind it."""
    program = _program(command)
    if program not in _VERSION_WORDS:
        return ""
    probe = ["sh", "-c", f"{program} {_VERSION_WORDS[program]}"]
    done = subprocess.run(probe, cwd=package, env=_variables(project, package), capture_output=True)
    return f"{program} does not start on this machine" if done.returncode else ""


def _succeeds(project: Project, package: Path, command: str, *, staged: bool) -> bool:
    """Run the check, in a copy if need be. Unless it is of what is staged, it is a trial: silent, and timed."""
    templates = _templates_below(package) if _program(command) == "mypy" else []
    line = command + "".join(" --exclude " + shlex.quote(f"(^|/){re.escape(path)}$") for path in templates)
    variables = _variables(project, package)
    with contextlib.ExitStack() as stack:
        place = package
        if _needs_copy(project, package, command, staged=staged):
            copy = stack.enter_context(checkout_copy.made(project, staged=staged))
            place = copy / package.relative_to(project.top)
            place.mkdir(parents=True, exist_ok=True)
            # Cargo goes by file times, so it would take what it built from the copy for a build of the working tree.
            built = (str(home / "target") for home in tools.homes(project, package) if (home / "target").is_dir())
            target = variables.get("CARGO_TARGET_DIR") or next(built, str(copy / "target"))
            variables["CARGO_TARGET_DIR"] = f"{target}/staged"
        stream = None if staged else subprocess.DEVNULL
        limit = None if staged else _TRIAL_SECONDS
        done = subprocess.run(
            ["sh", "-c", line], cwd=place, env=variables, stdin=stream, stdout=stream, stderr=stream, timeout=limit
        )
    return done.returncode == 0


def _variables(project: Project, package: Path) -> dict[str, str]:
    """Git's variables for its hook would lead astray a tool that fetches a dependency with git."""
    of_hook = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    variables = {name: value for name, value in os.environ.items() if name not in of_hook}
    return variables | {"PATH": tools.search_path(project, package)}


def _needs_copy(project: Project, package: Path, command: str, *, staged: bool) -> bool:
    if not project.top:
        return False
    if _program(command) == "tsc":
        # It writes its output with --build, and its state with `incremental`, and a new worktree has no libraries.
        return True
    if staged:
        return _differs_from_index(project)
    if checkout_copy.hides_files(Path(project.top)):
        return True
    was_built = any((home / "target").is_dir() for home in tools.upwards(package, Path(project.top)))
    return _program(command) == "cargo" and not was_built  # a trial would leave target/ and Cargo.lock


def _differs_from_index(project: Project) -> bool:
    sources = [f"*.{suffix}" for suffix in _READ_BY_CHECKERS.split()]
    changed = git.paths(project.top, "ls-files", "--modified", "--others", "--exclude-standard", "--", *sources)
    return bool(changed) or checkout_copy.hides_files(Path(project.top), *sources)


def _templates_below(folder: Path) -> list[str]:
    """Return the `.py` files that do not parse because of a placeholder, or that do not parse among templates."""
    suspects = git.paths(str(folder), "grep", "--untracked", "-lE", _PLACEHOLDER, "--", "*.py")
    suspects += git.paths(str(folder), "ls-files", "--", ":(icase)*template*/*.py")
    return [path for path in sorted(set(suspects)) if _is_template(folder, path)]


def _is_template(folder: Path, path: str) -> bool:
    try:
        ast.parse((folder / path).read_bytes())
    except SyntaxError as error:
        return "template" in str(Path(path).parent).lower() or bool(re.search(_PLACEHOLDER, error.text or ""))
    except (OSError, ValueError):
        pass
    return False
