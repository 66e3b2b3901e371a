"""Finding the project, its folders and its branch, without running git."""

from __future__ import annotations

import os

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.text import fingerprint

FORMAT_VERSION = 1
PACKAGE = os.path.dirname(os.path.dirname(__file__))
USER_FOLDER = ".local/share/harness"  # under HOME, as the registered hook command spells it
_DEFAULT_BRANCHES = ("main", "master", "trunk")
_BRANCH_PREFIXES = (
    "feat feature features fix bugfix hotfix bug chore refactor docs test tests perf build ci style release wip"
)


def user_path(relative: str) -> str:
    return os.path.join(os.path.expanduser("~"), USER_FOLDER, relative)


class Project:
    """`root` is the checkout at hand. `main` is the same folder in the main checkout, which holds personal files."""

    def __init__(self, root: str) -> None:
        self.root = self.main = root
        self.top = next((folder for folder in _upwards(root) if os.path.exists(f"{folder}/.git")), "")
        self.git_dir = self.common_dir = f"{self.top}/.git" if self.top else ""
        if self.top and os.path.isfile(self.git_dir):
            self._follow_git_file()

    def _follow_git_file(self) -> None:
        self.git_dir = self.common_dir = _follow(self.top, files.read_text(self.git_dir).removeprefix("gitdir:"))
        if common := files.read_text(f"{self.git_dir}/commondir"):
            self.common_dir = _follow(self.git_dir, common)
            if os.path.basename(self.common_dir) == ".git":  # a bare repository has no main checkout
                main = os.path.dirname(self.common_dir) + self.root[len(self.top) :]
                self.main = main if os.path.isdir(main) else self.root

    def committed(self, relative: str) -> str:
        return f"{self.root}/.harness/{relative}"

    def personal(self, relative: str) -> str:
        return f"{self.main}/.harness/{relative}"

    def outside(self, relative: str) -> str:
        """This person's files for this project, kept where a sandboxed agent cannot write."""
        return user_path(f"projects/{fingerprint(self.main)}/{relative}")

    def in_force(self, relative: str) -> str:
        """A file of this checkout. A worktree that has no install of its own, as after `--local`, uses the main one."""
        own = f"{self.root}/{relative}"
        is_own = self.main == self.root or os.path.exists(self.committed("VERSION")) or os.path.exists(own)
        return own if is_own else f"{self.main}/{relative}"

    def relative(self, path: str) -> str:
        """Relative to the checkout that holds it. Other paths stay absolute."""
        for base in (self.root, self.main):
            if path.startswith(base + "/"):
                return path[len(base) + 1 :]
        real = os.path.realpath(path) if os.path.isabs(path) else path
        inside = path if real == path else self.relative(real)
        return path if os.path.isabs(inside) else inside

    def typed_path(self, path: str) -> str:
        """A path or glob as typed in the working folder, unless it is plainly meant from the project's root."""
        first = path.partition("/")[0]
        is_at_root = first.startswith("*") or os.path.lexists(f"{self.root}/{first}")
        if first and (os.getcwd() == self.root or (is_at_root and not os.path.lexists(first))):
            return path
        return self.relative(os.path.abspath(path))

    def aliases(self, path: str) -> list[str]:
        """Each relative name of a file: as given, behind its symlinks, and within a worktree inside the project."""
        nested = [folder for folder in _upwards(path) if folder.startswith(self.root + "/")]
        is_plain = nested and not any(map(os.path.islink, nested))
        names = [self.relative(path), self.relative(path if is_plain else os.path.realpath(path))]
        names += [path[len(folder) + 1 :] for folder in nested if os.path.isdir(f"{folder}/.harness")]
        return list(dict.fromkeys(names))

    @property
    def installed(self) -> bool:
        # On a branch older than `init`, only the personal folders are there.
        return any(
            os.path.exists(f"{base}/.harness/{name}")
            for base in (self.root, self.main)
            for name in ("VERSION", "state")
        )

    @property
    def paused(self) -> bool:
        return os.path.exists(self.outside("paused"))

    @property
    def branch(self) -> str:
        """Empty outside git and on a detached HEAD."""
        head = files.read_text(f"{self.git_dir}/HEAD") if self.git_dir else ""
        name = head.partition("ref: refs/heads/")[2].strip()
        return "" if name == ".invalid" else name  # the placeholder of a reftable repository

    def feature_of(self, branch: str) -> str | None:
        origin = files.read_text(f"{self.common_dir}/refs/remotes/origin/HEAD") if self.common_dir else ""
        if not branch or branch in (*_DEFAULT_BRANCHES, origin.partition("origin/")[2].strip()):
            return None
        prefix, _, rest = branch.partition("/")
        return rest if rest and prefix.lower() in _BRANCH_PREFIXES.split() else branch

    @property
    def feature(self) -> str | None:
        return self.feature_of(self.branch)

    def check_format(self) -> None:
        version = files.read_text(self.committed("VERSION")).strip()
        if version.isdecimal() and int(version) > FORMAT_VERSION:
            raise HarnessError(f".harness/ has format {version}, and this harness knows {FORMAT_VERSION}. Upgrade it.")


def find(start: str) -> Project | None:
    for folder in _upwards(os.path.realpath(start)):
        if os.path.isdir(f"{folder}/.harness") or os.path.isfile(f"{folder}/.git"):
            project = Project(folder)
            if project.installed:
                return project
    return None


def find_remains(start: str) -> Project | None:
    """A project whose `.harness/` has been deleted, known by its constitution."""
    folders = _upwards(os.path.realpath(start))
    return next((Project(folder) for folder in folders if os.path.isfile(f"{folder}/constitution.md")), None)


def _upwards(folder: str) -> list[str]:
    folders = []
    while folder:
        folders.append(folder)
        folder = folder.rpartition("/")[0]
    return folders


def _follow(base: str, pointer: str) -> str:
    return os.path.realpath(os.path.join(base, pointer.strip()))
