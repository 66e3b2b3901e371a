"""Running git, for commands. Hooks read `HEAD` through `paths` instead."""

import os
import subprocess

from harness.base.errors import HarnessError

# A file system monitor is a program that the repository's config names.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")


def attempt(folder: str, *arguments: str, stdin: str = "", index: str = "") -> subprocess.CompletedProcess[str]:
    """Run git, whatever its exit code. `index` names another index file to work on."""
    variables = dict(os.environ)
    if index:
        variables["GIT_INDEX_FILE"] = index
    data = stdin.encode(errors="surrogateescape")
    try:
        done = subprocess.run([*_GIT, *arguments], cwd=folder, env=variables, input=data, capture_output=True)
    except FileNotFoundError:
        return subprocess.CompletedProcess(arguments, 127, "", "git is not on PATH")
    # Decoded here, since text mode would turn a lone carriage return in a diff into a line break.
    stdout = done.stdout.decode(errors="surrogateescape")
    stderr = done.stderr.decode(errors="surrogateescape")
    return subprocess.CompletedProcess(arguments, done.returncode, stdout, stderr)


def run(folder: str, *arguments: str, stdin: str = "", index: str = "") -> str:
    """Return git's output, or raise with the first line of its complaint."""
    done = attempt(folder, *arguments, stdin=stdin, index=index)
    if done.returncode:
        cause = (done.stderr or done.stdout).strip().partition("\n")[0]
        raise HarnessError(f"git {arguments[0]} failed: {cause}")
    return done.stdout


def has_commit(folder: str) -> bool:
    return attempt(folder, "rev-parse", "--verify", "HEAD").returncode == 0


def paths(folder: str, command: str, *arguments: str) -> list[str]:
    """Return the paths that a git command lists. Outside a repository there are none."""
    listing = attempt(folder, command, "-z", *arguments).stdout
    return [path for path in listing.split("\0") if path]
