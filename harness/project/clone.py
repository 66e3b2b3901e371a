"""A clone as git lays it out, and the git folder: our folder in its git directory.

The git folder holds the clone's id, and what `git clean` must not reach.
Every hook reads this much. `settling` and `git_backup` do the writing.
"""

import os

from harness.base import files, fingerprint, jsonl

ID_LENGTH = 32
OWNER = "clone"  # in a clone's folder outside the project: where its git folder was last seen
ROOT = "root"  # beside it: where the project was last seen
STAMPS = "stamps.json"
GATHERED = "gathered"  # in the git folder of a bare clone, once it holds the personal files
# The personal folders that cannot be rebuilt. A clean takes the whole of a `--local` install too.
STORES = ("memory/sessions", "learning", "metrics", "audits")
INSTALL = ""
_HEX_DIGITS = frozenset("0123456789abcdef")
_DEFAULT_BRANCHES = ("main", "master", "trunk")
_BRANCH_PREFIXES = (
    "feat feature features fix bugfix hotfix bug chore refactor docs test tests perf build ci style release wip"
)


class Checkout:
    """`root` is the folder at hand, and `main` the same folder in the main checkout, if there is one."""

    def __init__(self, root: str, *, in_git: bool = True) -> None:
        self.root = root
        self.main = root
        self.top = repository_top(root) if in_git else ""
        self.git_dir = f"{self.top}/.git" if self.top else ""
        if os.path.isfile(self.git_dir):  # in a worktree or a submodule
            self.git_dir = _follow(self.top, files.read_text(self.git_dir).removeprefix("gitdir:"))
        self.common_dir = self.git_dir
        self.subfolder = root.removeprefix(self.top)
        self.is_linked = bool(self.top) and self.git_dir != f"{self.top}/.git"
        if self.is_linked and (pointer := files.read_text(f"{self.git_dir}/commondir")):  # a submodule has none
            self.common_dir = _follow(self.git_dir, pointer)
            main = os.path.dirname(self.common_dir) + self.subfolder
            if self.common_dir.endswith("/.git") and os.path.isdir(main):  # a bare repository has no main checkout
                self.main = main

    def relative(self, path: str) -> str:
        """Return the path relative to the checkout that holds it. Other paths stay as they are."""
        inside = self._inside(path)
        if inside is None and os.path.isabs(path):
            inside = self._inside(os.path.realpath(path))
        return path if inside is None else inside

    def _inside(self, path: str) -> str | None:
        for checkout in (self.root, self.main):
            *above, inside = path.split("/", checkout.count("/") + 1)
            if _is_same_folder("/".join(above), checkout):
                return inside
        return None

    def typed_path(self, path: str) -> str:
        """Return a path or glob that was typed in the working folder, as seen from the project's root."""
        first = path.partition("/")[0]
        fits_root = first.startswith("*") or os.path.lexists(f"{self.root}/{first}")
        is_meant_from_root = first and (os.getcwd() == self.root or (fits_root and not os.path.lexists(first)))
        return path if is_meant_from_root else self.relative(os.path.abspath(path))

    def aliases(self, path: str) -> list[str]:
        """Return a file's relative names: as given, behind its symlinks, and within a worktree inside the project."""
        below_root = [folder for folder in upwards(path) if folder.startswith(self.root + "/")]
        names = [self.relative(path)]
        if not below_root or any(map(os.path.islink, below_root)):
            names.append(self.relative(os.path.realpath(path)))
        names += [path[len(folder) + 1 :] for folder in below_root if os.path.isdir(f"{folder}/.harness")]
        return list(dict.fromkeys(names))

    @property
    def worktree_name(self) -> str:
        """Git's name for this worktree, which survives a move. Empty for the main checkout."""
        return "" if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    def worktree_tops(self) -> dict[str, str]:
        """Return the top of each linked worktree that git lists, by its name. It may have been deleted."""
        tops = {}
        listed = f"{self.common_dir}/worktrees"
        for name in files.names(listed) if self.common_dir else []:
            if pointer := os.fsdecode(files.read_bytes(f"{listed}/{name}/gitdir")).strip():
                tops[name] = os.path.dirname(_follow(f"{listed}/{name}", pointer))
        return tops

    def worktree_roots(self) -> list[str]:
        """Return this folder in each checkout of the clone, the one at hand first."""
        linked = [top + self.subfolder for top in self.worktree_tops().values()]
        return list(dict.fromkeys([self.root, self.main, *linked]))

    @property
    def branch(self) -> str:
        """The branch that is checked out. Empty outside git and on a detached HEAD."""
        return _symbolic_ref(self.git_dir, "HEAD").partition("refs/heads/")[2]

    def feature_of(self, branch: str) -> str | None:
        """Return the branch's name without a prefix such as `fix/`, or None for a default branch."""
        if not branch or branch in _DEFAULT_BRANCHES:
            return None
        if branch == _symbolic_ref(self.common_dir, "refs/remotes/origin/HEAD").partition("origin/")[2]:
            return None
        prefix, _, rest = branch.partition("/")
        return rest if rest and prefix.lower() in _BRANCH_PREFIXES.split() else branch

    @property
    def feature(self) -> str | None:
        return self.feature_of(self.branch)


def _is_same_folder(spelled: str, folder: str) -> bool:
    """A Mac's disk ignores letter case, and `realpath` leaves it as it was typed."""
    if spelled == folder:
        return True
    try:
        return spelled.casefold() == folder.casefold() and os.path.samefile(spelled, folder)
    except OSError:
        return False


def git_folder(git_dir: str, subfolder: str) -> str:
    """Return the git folder of the project in this subfolder of the repository. Outside git there is none."""
    if not git_dir:
        return ""
    return f"{git_dir}/harness-{fingerprint(subfolder)}" if subfolder else f"{git_dir}/harness"


def written_id(git_folder: str) -> str:
    """Return the stored id, if it has the form of one: it becomes a path, and an agent may have written it."""
    try:
        text = files.read_text(f"{git_folder}/id").strip()
    except OSError:
        return ""
    return text if len(text) == ID_LENGTH and _HEX_DIGITS.issuperset(text) else ""


def owner(folder: str) -> str:
    """Return the git folder of the clone that this folder outside the project belongs to."""
    return os.fsdecode(files.read_bytes(f"{folder}/{OWNER}"))


def own_id(git_folder: str, folders: str) -> str:
    """Return the id, unless it was copied from a clone that still has it. `folders` holds a folder for each id."""
    clone_id = written_id(git_folder)
    if not clone_id:
        return ""
    last_seen = owner(f"{folders}/{clone_id}")
    if last_seen in ("", git_folder):
        return clone_id
    is_copied = written_id(last_seen) == clone_id and not os.path.samefile(last_seen, git_folder)
    return "" if is_copied else clone_id


def is_bare(git_dir: str) -> bool:
    settings = files.read_text(f"{git_dir}/config") + "\n" + files.read_text(f"{git_dir}/config.worktree")
    return "bare=true" in settings.replace(" ", "").lower().split()


def changed_stores(checkout: str, git_folder: str) -> list[str]:
    """Return the stores in which a file has come, gone or been replaced since their copies were last made."""
    stamps = files.read_json(f"{git_folder}/{STAMPS}")
    return [store for store in (INSTALL, *STORES) if not _holds(checkout, jsonl.object_at(stamps, store))]


def _holds(checkout: str, stamp: dict[str, object]) -> bool:
    return bool(stamp) and all(changed_at(f"{checkout}/{path}") == when for path, when in stamp.items())


def changed_at(path: str) -> int:
    """Return the time of the last change in nanoseconds, which no `cp -a` can forge, or 0 if there is no such path."""
    try:
        return os.lstat(path).st_ctime_ns
    except OSError:
        return 0


def repository_top(start: str) -> str:
    for folder in upwards(start):
        # A sandbox may put an empty `.git` into the folder in which it starts.
        if os.path.exists(f"{folder}/.git/HEAD") or os.path.isfile(f"{folder}/.git"):
            return folder
    return ""


def _symbolic_ref(git_dir: str, name: str) -> str:
    """Return the ref that `name` points to, or an empty string."""
    if not git_dir:
        return ""
    if os.path.isdir(f"{git_dir}/reftable"):
        from harness.project import reftable

        return reftable.target(git_dir, name)
    return files.read_text(f"{git_dir}/{name}").partition("ref:")[2].strip()


def upwards(folder: str) -> list[str]:
    folders = []
    while folder:
        folders.append(folder)
        folder = folder.rpartition("/")[0]
    return folders


def _follow(base: str, pointer: str) -> str:
    return os.path.realpath(os.path.join(base, pointer.strip()))
