"""Running git so that no setting of the user's changes what it prints. Hooks read `HEAD` through `clone` instead."""

import os
import subprocess

from harness.base import HarnessError
from harness.project import PACKAGE

# An fsmonitor is a program that the repository's config names.
_SETTINGS = ("-c", f"include.path={PACKAGE}/templates/gitconfig", "-c", "core.fsmonitor=false")
# No value switches off `diff.external` or a driver's `textconv`.
_OWN_DIFF = ("--no-ext-diff", "--no-textconv")
_VARIABLES = ("GIT_DIFF_OPTS", *(f"GIT_{kind}_PATHSPECS" for kind in ("GLOB", "ICASE", "LITERAL", "NOGLOB")))


def attempt(
    folder: str, *arguments: str, stdin: str = "", index: str = "", offline: bool = False
) -> subprocess.CompletedProcess[str]:
    """Run git, whatever its exit code. `index` names another index file to work on.

    Unless it is `offline`, a partial clone fetches what it lacks, through programs that its config names.
    """
    variables = {name: value for name, value in os.environ.items() if name not in _VARIABLES}
    if index:
        variables["GIT_INDEX_FILE"] = index
    if offline:
        variables["GIT_ALLOW_PROTOCOL"] = ""
    data = stdin.encode(errors="surrogateescape")
    try:
        done = subprocess.run(_command_line(arguments), cwd=folder, env=variables, input=data, capture_output=True)
    except FileNotFoundError:
        return subprocess.CompletedProcess(arguments, 127, "", "git is not on PATH")
    # Decoded here, since text mode would turn a lone carriage return in a diff into a line break.
    stdout = done.stdout.decode(errors="surrogateescape")
    stderr = done.stderr.decode(errors="surrogateescape")
    return subprocess.CompletedProcess(arguments, done.returncode, stdout, stderr)


def _command_line(arguments: tuple[str, ...]) -> list[str]:
    settings = list(_SETTINGS)
    while arguments[0] == "-c":
        settings += arguments[:2]
        arguments = arguments[2:]
    command, *rest = arguments
    options = _OWN_DIFF if command in ("diff", "log", "show") else ()
    return ["git", *settings, command, *options, *rest]


def run(folder: str, *arguments: str, stdin: str = "", index: str = "", offline: bool = False) -> str:
    """Return git's output, or raise with the first line of its complaint."""
    done = attempt(folder, *arguments, stdin=stdin, index=index, offline=offline)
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
