"""Running git, for commands. Hooks read `HEAD` through `project` instead."""

import os
import subprocess

from harness.base.errors import HarnessError

# A file system monitor is a program that the repository's config names.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")


def attempt(folder: str, *arguments: str, stdin: str = "", index: str = "") -> subprocess.CompletedProcess[str]:
    data, variables = stdin.encode(errors="surrogateescape"), os.environ | ({"GIT_INDEX_FILE": index} if index else {})
    try:
        done = subprocess.run([*_GIT, *arguments], cwd=folder, env=variables, input=data, capture_output=True)
    except FileNotFoundError:
        return subprocess.CompletedProcess(arguments, 127, "", "git is not on PATH")
    # Decoded here, since text mode would turn a lone carriage return in a diff into a line break.
    stdout, stderr = (stream.decode(errors="surrogateescape") for stream in (done.stdout, done.stderr))
    return subprocess.CompletedProcess(arguments, done.returncode, stdout, stderr)


def run(folder: str, *arguments: str, stdin: str = "", index: str = "") -> str:
    done = attempt(folder, *arguments, stdin=stdin, index=index)
    if done.returncode:
        cause = (done.stderr or done.stdout).strip().partition("\n")[0]
        raise HarnessError(f"git {arguments[0]} failed: {cause}")
    return done.stdout


def has_commit(folder: str) -> bool:
    return attempt(folder, "rev-parse", "--verify", "HEAD").returncode == 0


def paths(folder: str, command: str, *arguments: str) -> list[str]:
    """The paths that a command lists. None outside a repository."""
    return [path for path in attempt(folder, command, "-z", *arguments).stdout.split("\0") if path]
