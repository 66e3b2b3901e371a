"""Formatting the files that the agent has edited, each as a run over its whole package would."""

import os
import re
import subprocess
from pathlib import Path

from harness.base import HarnessError, fingerprint
from harness.base.jsonl import object_at
from harness.guard import scripts, tools
from harness.project import Project, git
from harness.session import Session

PYTHON_SUFFIXES = (".py", ".pyi")
WEB_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".json", ".jsonc", ".css")
SUFFIXES = (*PYTHON_SUFFIXES, *WEB_SUFFIXES, ".go", ".rs")
COMMANDS = {
    "black": "black --quiet",
    "ruff": "ruff format --quiet --force-exclude",
    "prettier": "prettier --write",
    "biome": "biome format --write",
    "gofmt": "gofmt -w",
    "rustfmt": "rustfmt",
}
_BLACKS_OWN_EXCLUDE = r"/(\.eggs|\.nox|\.tox|\.venv|__pypackages__|_build|buck-out|build|dist|venv)/"
_TIMEOUT = 20


def choice(suffix: str, folders: list[Path]) -> tuple[str, Path] | None:
    """Return the formatter of such files in the first of these folders, and the folder to run it in."""
    if suffix in PYTHON_SUFFIXES:
        return tools.python_formatter(folders)
    if suffix in WEB_SUFFIXES:
        return tools.web_formatter(folders)
    for folder in folders:
        if suffix == ".go" and (folder / "go.mod").exists():
            return "gofmt", folder
        if suffix == ".rs" and (folder / "Cargo.toml").exists():
            return "rustfmt", folder
    return None


def format_file(project: Project, path: Path) -> str:
    """Format the file if it has a formatter. Return what this machine lacks for that, or an empty string."""
    folders = tools.upwards(path.parent, tools.checkouts(project)[0])
    if not (chosen := choice(path.suffix, folders)):
        return ""
    name, folder = chosen
    if not (program := tools.find(project, path.parent, name)):
        return f"{name} is not installed, so edited files are not formatted with it."
    command = [program, *COMMANDS[name].split()[1:]]
    if name == "prettier":  # it finds only its working folder's, and before version 3 takes the last one given
        ignores = [each / file for file in (".gitignore", ".prettierignore") for each in reversed(folders)]
        command += [f"--ignore-path={each}" for each in ignores if each.exists()]
    if name == "rustfmt":  # given a file, it also formats the modules that this declares, so it gets the text alone
        before = path.read_bytes()
        done = _run([*command, "--edition", _edition(folders)], path.parent, before)
        if done.returncode == 0 and done.stdout and done.stdout != before:
            path.write_bytes(done.stdout)
    elif name != "black" or not _black_excludes(path, folders):
        _run([*command, str(path)], folder)
    return ""


def _run(command: list[str], folder: Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """A formatter fails on a half-written file, which is nothing to report."""
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True)


def _black_excludes(path: Path, folders: list[Path]) -> bool:
    """Black holds `exclude` and `extend-exclude` only against the files that it finds by itself."""
    root, settings = folders[-1], {}
    for folder in folders:
        if (found := tools.tool_settings(folder, "black")) is not None:
            root, settings = folder, {key.replace("_", "-"): value for key, value in found.items()}
            break
    if "exclude" not in settings and git.attempt(str(root), "check-ignore", "--quiet", str(path)).returncode == 0:
        return True
    relative = path.relative_to(root)
    names = [f"/{relative}", *(f"/{parent}/" for parent in relative.parents[:-1])]
    patterns = [settings.get("exclude", _BLACKS_OWN_EXCLUDE), settings.get("extend-exclude")]
    try:
        compiled = [re.compile(each, re.VERBOSE if "\n" in each else 0) for each in patterns if each]
    except (re.error, TypeError):  # black refuses such settings too
        return True
    return any(pattern.search(name) for pattern in compiled for name in names)


def _edition(folders: list[Path]) -> str:
    """Return the crate's edition, which it may take from its workspace. Cargo's default is 2015."""
    manifests = [tools.read_toml(folder / "Cargo.toml") for folder in folders]
    crate = next((object_at(manifest, "package") for manifest in manifests if "package" in manifest), {})
    edition = crate.get("edition", "2015")
    if isinstance(edition, str):
        return edition
    shared = [object_at(object_at(manifest, "workspace"), "package").get("edition") for manifest in manifests]
    return str(next(filter(None, shared), "2015"))


def format_files(session: Session, paths: list[str]) -> str:
    """Run the approved formatter on the project's files among these. Return what to tell the user, once a session."""
    project = session.project
    real_paths = map(os.path.realpath, paths)
    inside = [path for path in real_paths if path.startswith(f"{project.root}/") and os.path.isfile(path)]
    remarks = [scripts.remark(project, scripts.FORMAT)]
    if inside and os.path.exists(scripts.approved(project, scripts.FORMAT)):
        command = scripts.command(project, scripts.FORMAT) + inside
        env = scripts.environment(project)
        try:  # a formatter fails on a half-written file, which is no fault of the hook
            done = subprocess.run(
                command, cwd=project.root, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT
            )
        except subprocess.TimeoutExpired:
            raise HarnessError(f"{scripts.FORMAT} took over {_TIMEOUT} seconds.") from None
        remarks += [line for line in done.stdout.decode(errors="replace").split("\n") if line.startswith("[harness] ")]
    return "\n".join(remark for remark in remarks if remark and session.claim(f"remark-{fingerprint(remark)}"))
