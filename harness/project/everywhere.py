"""Which project a folder belongs to, given that `init --global` has the hooks run in every folder.

There a repository may be a stranger's, so only something in this person's own folder can show that they ran `init`.
"""

import os

from harness.base import files, fingerprint
from harness.project import CONSTITUTION, GLOBAL, Project, clone, is_wired_globally, nearest_project, slots, user_path

INITIALISED = "initialised"  # in a clone's folder outside the project: this person has run `init` in it


class UserStore(Project):
    """This person's own slots, rules and notes, which hold in all their projects. It is laid out as a project is."""

    is_user_level = True
    is_users_store = True

    def __init__(self) -> None:
        super().__init__(os.path.realpath(user_path(GLOBAL)), in_git=False)

    def outside(self, relative: str) -> str:
        return f"{self.root}/{relative}"


class GlobalOnly(Project):
    """A repository in which this person has not run `init`. Nothing of ours is read from it, or kept in it."""

    is_user_level = True
    is_global_only = True
    installed = True
    backup_folder = ""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.is_bare = False
        self.personal_root = self.outside("").removesuffix("/")

    def _is_fresh_clone(self) -> bool:
        """What `init` left for an earlier clone at this path must not become this one's."""
        return has_mark_of_init(user_path(f"projects/{fingerprint(self.main)}"))

    def committed(self, relative: str) -> str:
        return self.personal(relative)

    def in_force(self, relative: str) -> str:
        is_ours = relative.startswith(".harness/") or relative == CONSTITUTION
        return f"{self.personal_root if is_ours else self.root}/{relative}"

    def settle(self) -> None:
        super().settle()
        self.personal_root = self.outside("").removesuffix("/")  # it may have got its id


def find(start: str) -> Project | None:
    """Return the project that serves a folder. Every way in opens its project so."""
    project = nearest_project(start)
    if not is_wired_globally():
        return project
    while project and not was_initialised(project):
        is_below_the_top = project.top not in ("", project.root)
        project = nearest_project(os.path.dirname(project.root)) if is_below_the_top else None
    return project or global_only_at(os.path.realpath(start))


def was_initialised(project: Project) -> bool:
    """Return whether this person has run `init` in this clone."""
    if not has_mark_of_init(project.outside("")):
        return False
    if project.claimed_id() or not project.top:
        return True
    # Release 0.1 knew a clone by its path alone, which another repository may have taken since.
    from harness.project import git

    is_shipped = bool(git.paths(project.main, "ls-files", "--", ":(icase).harness/state"))
    return not is_shipped and not os.path.islink(f"{project.main}/.harness")


def has_mark_of_init(folder: str) -> bool:
    """Release 0.1 left no mark in a clone's folder, but only its `init` approved scripts."""
    return os.path.exists(f"{folder}/{INITIALISED}") or os.path.isdir(f"{folder}/scripts")


def global_only_at(folder: str) -> GlobalOnly | None:
    top = clone.repository_top(folder)
    if not top or top == os.path.realpath(os.path.expanduser("~")):  # there it holds dotfiles, and is no project
        return None
    project = GlobalOnly(top)
    return None if is_excluded(folder, project.main) else project


def is_excluded(*folders: str) -> bool:
    """Return whether one of these real paths is at or under an entry of this person's slot `exclude`."""
    entries = [os.path.realpath(os.path.expanduser(entry)) for entry in slots.current(UserStore())["exclude"]]
    return any(_covers(entry, folder) for entry in entries for folder in folders)


def _covers(excluded: str, folder: str) -> bool:
    if f"{folder}/".startswith(excluded.removesuffix("/") + "/"):
        return True
    if "*" not in excluded:
        return False
    from fnmatch import fnmatchcase

    return any(fnmatchcase(each, excluded) for each in clone.upwards(folder))


def passed_over(project: Project, folder: str) -> str:
    """Return the folder whose own harness files have no effect, as `init` has not been run there. Empty if none."""
    nearest = nearest_project(folder)
    if nearest and nearest.root != project.root and nearest.top == project.top:
        return nearest.root
    return project.root if project.is_global_only and (nearest or _ships_files(project.root)) else ""


def _ships_files(root: str) -> bool:
    constitution = f"{root}/{CONSTITUTION}"
    has_slots = os.path.isfile(constitution) and b"```toml" in files.read_bytes(constitution).lower()
    return has_slots or os.path.lexists(f"{root}/.harness")


class Departed(GlobalOnly):
    """A clone that is no longer where it was last seen. Its history is still this person's."""

    def __init__(self, root: str, folder: str) -> None:
        self._folder = folder
        super().__init__(root)

    def outside(self, relative: str) -> str:
        return f"{self._folder}/{relative}"


def known_projects() -> list[Project]:
    """Return each project of which this person has memory or history, by its root, but for those under `exclude`."""
    found = [_of_folder(user_path(f"projects/{name}")) for name in files.names(user_path("projects"))]
    return sorted((project for project in found if project), key=lambda project: project.root)


def _of_folder(folder: str) -> Project | None:
    root = os.fsdecode(files.read_bytes(f"{folder}/{clone.ROOT}")) or clone.owner(folder).partition("/.git/")[0]
    if not root or is_excluded(root):
        return None
    project = find(root)
    if project and project.outside("") == f"{folder}/":
        return project
    return Departed(root, folder)
