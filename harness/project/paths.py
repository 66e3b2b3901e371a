"""Finding the project, its folders and its branch, without running git."""

from __future__ import annotations

import os

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.text import fingerprint

FORMAT_VERSION = 1
PACKAGE = os.path.dirname(os.path.dirname(__file__))
SLOT_SCHEMA = f"{PACKAGE}/templates/schemas/slots.json"
USER_FOLDER = ".local/share/harness"  # under HOME, as the registered hook command spells it
_DEFAULT_BRANCHES = ("main", "master", "trunk")
_BRANCH_PREFIXES = (
    "feat feature features fix bugfix hotfix bug chore refactor docs test tests perf build ci style release wip"
)


def user_path(relative: str) -> str:
    """Return a path in this person's own harness folder."""
    return os.path.join(os.path.expanduser("~"), USER_FOLDER, relative)


class Project:
    """`root` is the checkout at hand. `main` is the same folder in the main checkout, which holds personal files."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.main = root
        self.top = _repository_top(root)
        self.git_dir = _git_dir(self.top)
        self.common_dir = self.git_dir
        if self.top and self.git_dir != f"{self.top}/.git":
            self._find_main_checkout()

    def _find_main_checkout(self) -> None:
        pointer = files.read_text(f"{self.git_dir}/commondir")
        if not pointer:  # a submodule
            return
        self.common_dir = _follow(self.git_dir, pointer)
        if os.path.basename(self.common_dir) != ".git":  # a bare repository has no main checkout
            return
        main = os.path.dirname(self.common_dir) + self.root.removeprefix(self.top)
        if os.path.isdir(main):
            self.main = main

    def committed(self, relative: str) -> str:
        """Return a path in this checkout's `.harness/`."""
        return f"{self.root}/.harness/{relative}"

    def personal(self, relative: str) -> str:
        """Return a path in the main checkout's `.harness/`, which all worktrees share."""
        return f"{self.main}/.harness/{relative}"

    def outside(self, relative: str) -> str:
        """Return a path among this person's files for this project, where a sandboxed agent cannot write."""
        return user_path(f"projects/{fingerprint(self.main)}/{relative}")

    def in_force(self, relative: str) -> str:
        """Return this checkout's file, or the main one's in a worktree without an install, as after `--local`."""
        own = f"{self.root}/{relative}"
        if self.main == self.root or os.path.exists(self.committed("VERSION")) or os.path.exists(own):
            return own
        return f"{self.main}/{relative}"

    def relative(self, path: str) -> str:
        """Return the path relative to the checkout that holds it. Other paths stay as they are."""
        inside = self._inside(path)
        if inside is None and os.path.isabs(path):
            inside = self._inside(os.path.realpath(path))
        return path if inside is None else inside

    def _inside(self, path: str) -> str | None:
        for checkout in (self.root, self.main):
            if path.startswith(checkout + "/"):
                return path.removeprefix(checkout + "/")
        return None

    def typed_path(self, path: str) -> str:
        """Return a path or glob that was typed in the working folder, as seen from the project's root."""
        if self._is_meant_from_root(path):
            return path
        return self.relative(os.path.abspath(path))

    def _is_meant_from_root(self, path: str) -> bool:
        first = path.partition("/")[0]
        if not first:
            return False
        if os.getcwd() == self.root:
            return True
        if os.path.lexists(first):
            return False
        return first.startswith("*") or os.path.lexists(f"{self.root}/{first}")

    def aliases(self, path: str) -> list[str]:
        """Return a file's relative names: as given, behind its symlinks, and within a worktree inside the project."""
        below_root = [folder for folder in _upwards(path) if folder.startswith(self.root + "/")]
        names = [self.relative(path)]
        if not below_root or any(map(os.path.islink, below_root)):
            names.append(self.relative(os.path.realpath(path)))
        for folder in below_root:
            if os.path.isdir(f"{folder}/.harness"):
                names.append(path[len(folder) + 1 :])
        return list(dict.fromkeys(names))

    @property
    def installed(self) -> bool:
        return _has_install(self.root) or _has_install(self.main)

    @property
    def paused(self) -> bool:
        return os.path.exists(self.outside("paused"))

    @property
    def branch(self) -> str:
        """The branch that is checked out. Empty outside git and on a detached HEAD."""
        if not self.git_dir:
            return ""
        head = files.read_text(f"{self.git_dir}/HEAD")
        name = head.partition("ref: refs/heads/")[2].strip()
        return "" if name == ".invalid" else name  # the placeholder of a reftable repository

    def feature_of(self, branch: str) -> str | None:
        """Return the branch's name without a prefix such as `fix/`, or None for a default branch."""
        if not branch or branch in _DEFAULT_BRANCHES or branch == self._default_branch_of_origin():
            return None
        prefix, _, rest = branch.partition("/")
        if rest and prefix.lower() in _BRANCH_PREFIXES.split():
            return rest
        return branch

    def _default_branch_of_origin(self) -> str:
        if not self.common_dir:
            return ""
        head = files.read_text(f"{self.common_dir}/refs/remotes/origin/HEAD")
        return head.partition("origin/")[2].strip()

    @property
    def feature(self) -> str | None:
        return self.feature_of(self.branch)

    def check_format(self) -> None:
        """Raise if a newer harness wrote `.harness/`."""
        version = files.read_text(self.committed("VERSION")).strip()
        if version.isdecimal() and int(version) > FORMAT_VERSION:
            raise HarnessError(f".harness/ has format {version}, and this harness knows {FORMAT_VERSION}. Upgrade it.")


def find(start: str) -> Project | None:
    """Return the nearest installed project at or above a folder."""
    for folder in _upwards(os.path.realpath(start)):
        if os.path.isdir(f"{folder}/.harness") or os.path.isfile(f"{folder}/.git"):
            project = Project(folder)
            if project.installed:
                return project
    return None


def find_remains(start: str) -> Project | None:
    """Return a project whose `.harness/` has been deleted, known by its constitution."""
    for folder in _upwards(os.path.realpath(start)):
        if os.path.isfile(f"{folder}/constitution.md"):
            return Project(folder)
    return None


def _has_install(checkout: str) -> bool:
    # On a branch older than `init`, only the personal folders are there.
    return os.path.exists(f"{checkout}/.harness/VERSION") or os.path.exists(f"{checkout}/.harness/state")


def _repository_top(start: str) -> str:
    for folder in _upwards(start):
        if os.path.exists(f"{folder}/.git"):
            return folder
    return ""


def _git_dir(top: str) -> str:
    if not top:
        return ""
    path = f"{top}/.git"
    if os.path.isfile(path):  # in a worktree or a submodule
        return _follow(top, files.read_text(path).removeprefix("gitdir:"))
    return path


def _upwards(folder: str) -> list[str]:
    folders = []
    while folder:
        folders.append(folder)
        folder = folder.rpartition("/")[0]
    return folders


def _follow(base: str, pointer: str) -> str:
    return os.path.realpath(os.path.join(base, pointer.strip()))
