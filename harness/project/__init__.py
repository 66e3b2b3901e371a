"""The project: finding it, its folders and its branch, without running git."""

import os
from typing import Literal, NotRequired, TypedDict

from harness.base import HarnessError, files, fingerprint
from harness.project import clone

FORMAT_VERSION = 1
PACKAGE = os.path.dirname(os.path.dirname(__file__))
SLOT_SCHEMA = f"{PACKAGE}/templates/schemas/slots.json"
USER_FOLDER = ".local/share/harness"  # under HOME, as the registered hook command spells it
CONSTITUTION = "constitution.md"
GLOBAL = "global"  # in the user's folder: their own slots, rules and notes
WIRED = f"{GLOBAL}/wired"  # exists between `init --global` and `uninstall --global`
# On a branch from before `init`, either file would be untracked and stop `git checkout main`. Its lines wait here.
_WAITING = "memory/sessions/waiting"
_TEAM_FILES = {"rules.jsonl": f"{_WAITING}/rules", "memory/decisions.jsonl": f"{_WAITING}/decisions"}

Part = Literal["scratchpad", "manifest", "snapshots", "budget", "hints", "audit", "gate", "rules", "learn", "history"]
"""What the slot `disable` can switch off."""

Reach = TypedDict("Reach", {"global": bool}, total=False)  # its key is a keyword, which a class cannot have
"""Added on reading, to a rule or a note that holds in all of this person's projects."""


class Server(TypedDict):
    name: str
    command: NotRequired[str]
    args: NotRequired[list[str]]
    env: NotRequired[dict[str, str]]
    url: NotRequired[str]
    headers: NotRequired[dict[str, str]]
    bearer_token_env_var: NotRequired[str]
    no_prompt: NotRequired[bool]  # presets alone have it


class Ban(TypedDict):
    pattern: str
    why: str
    paths: NotRequired[list[str] | str]


class Reviewer(TypedDict):
    name: str
    focus: str


class RecallCaps(TypedDict, total=False):
    body: int
    search: int


class Slots(TypedDict):
    project_name: str
    hosts: list[str]
    archive_after_days: int
    history_days: int
    recall_caps: RecallCaps
    scratchpad_mode: Literal["auto", "enforce"]
    disable: list[Part]
    mcp_servers: list[str | Server]
    clear_tool_results: bool
    context_budget: int
    budget_thresholds: list[int]
    statusline: bool
    marker_prefix: str
    anti_flag_rules: list[Ban]
    dependency_flow: list[str]
    format_on_edit: bool
    post_migration_command: str
    auditor_model: str
    auditor_model_id: str
    junior_reviewers: list[str | Reviewer]
    learn_budget: int
    exclude: list[str]


def user_path(relative: str) -> str:
    """Return a path in this person's own harness folder."""
    return os.path.join(os.path.expanduser("~"), USER_FOLDER, relative)


def is_wired_globally() -> bool:
    return os.path.exists(user_path(WIRED))


def paired_runs_folder(host: str) -> str:
    return user_path(f"{GLOBAL}/twins/{host}")


class Project(clone.Checkout):
    """A checkout with harness: where its committed, personal and outside files are.

    `personal_root` holds the personal files of all worktrees. It is `main`, or in a bare clone the `git_folder`.
    """

    # The two other kinds are in `everywhere`.
    is_user_level = False  # it is either of them
    is_global_only = False
    is_users_store = False

    def __init__(self, root: str, *, in_git: bool = True) -> None:
        super().__init__(root, in_git=in_git)
        self.git_folder = clone.git_folder(self.common_dir, self.subfolder)
        self.is_bare = self.is_linked and self.main == root and clone.is_bare(self.common_dir)
        self.personal_root = self.git_folder if self.is_bare else self.main
        self._id = ""
        self._reads_copies = False

    def committed(self, relative: str) -> str:
        """Return a path in this checkout's `.harness/`."""
        path = f"{self.root}/.harness/{relative}"
        if relative not in _TEAM_FILES or os.path.exists(self.committed("VERSION")) or os.path.exists(path):
            return path
        return self.committed(_TEAM_FILES[relative]) if self.claimed_id() else path

    def personal(self, relative: str) -> str:
        """Return a path among the personal files, which all worktrees share."""
        if self._reads_copies and relative.startswith(clone.STORES):
            return f"{self.backup_folder}/.harness/{relative}"
        if self.is_bare and not relative.startswith(files.PERSONAL_FOLDERS):  # CCC-MAGI's files stay where they are
            return self.committed(relative)
        return f"{self.personal_root}/.harness/{relative}"

    @property
    def backup_folder(self) -> str:
        """The git folder with the copies of the personal files. Empty where `git clean` cannot take those."""
        if self.is_bare:
            return ""
        if self.main == self.root:  # also a worktree that cannot find the main checkout, and has files of its own
            return clone.git_folder(self.git_dir, self.subfolder)
        return self.git_folder

    def outside(self, relative: str) -> str:
        """Return a path among this person's files for this clone, where a sandboxed agent cannot write."""
        return user_path(f"projects/{self.claimed_id() or self.provisional_id()}/{relative}")

    @property
    def inbox_list(self) -> str:
        return self.outside("inboxes")

    @property
    def inboxes(self) -> list[str]:
        """Where sandboxed commands leave their writes: the checkout's own folder, then those of subfolders."""
        listed = os.fsdecode(files.read_bytes(self.inbox_list)).split("\n")
        return [self.committed("inbox"), *(f"{self.root}/{line}" for line in listed if line)]

    def claimed_id(self) -> str:
        if self.git_folder and not self._id:
            clone_id = clone.own_id(self.git_folder, user_path("projects"))
            if clone_id and os.path.isdir(user_path(f"projects/{clone_id}")):
                self._id = clone_id
        return self._id

    def provisional_id(self) -> str:
        """Return what stands for an id outside git and until `settle`: the path's fingerprint, as 0.1.0 has it."""
        of_path = fingerprint(self.main)
        of_fresh_clone = f"{of_path}-fresh"
        if os.path.isdir(user_path(f"projects/{of_fresh_clone}")) or self._is_fresh_clone():
            return of_fresh_clone
        return of_path

    def _is_fresh_clone(self) -> bool:
        """Return whether harness came with the clone and has never run in it, so that nothing outside is its own."""
        if not self.git_folder or not os.path.exists(self.committed("VERSION")):
            return False
        has_gate = b"harness" in files.read_bytes(f"{self.common_dir}/hooks/pre-commit")
        return not has_gate and not os.path.exists(f"{self.main}/.harness/state")

    def in_force(self, relative: str) -> str:
        """Return this checkout's file, or the main one's in a worktree without an install, as after `--local`."""
        own = f"{self.root}/{relative}"
        if self._reads_copies and not os.path.exists(own) and os.path.exists(f"{self.backup_folder}/{relative}"):
            return f"{self.backup_folder}/{relative}"
        if self.main != self.root and not os.path.exists(self.committed("VERSION")) and not os.path.exists(own):
            return Project(self.main).in_force(relative)
        inside = relative.removeprefix(".harness/")
        return self.committed(inside) if inside in _TEAM_FILES else own

    def settle(self) -> None:
        """Give the clone its id, and keep the copies. Every hook and command starts so; a sandbox does what it can."""
        if not self.git_folder:
            return
        try:
            lacks_gathering = self.is_bare and not os.path.exists(f"{self.git_folder}/{clone.GATHERED}")
            if lacks_gathering or not self.is_claimed():
                from harness.project import settling

                settling.claim(self)
        except (OSError, HarnessError):
            pass  # the provisional id serves until a hook, which has no sandbox, comes by
        self.back_up()
        if files.names(self.committed(_WAITING)) and os.path.exists(self.committed("VERSION")):
            from harness.project import settling

            settling.move_waiting_lines(self, _TEAM_FILES)
            self.back_up()

    def is_claimed(self) -> bool:
        return bool(self.claimed_id()) and clone.owner(self.outside("")) == self.git_folder

    def back_up(self) -> None:
        """Bring back what `git clean` took, and copy what has changed. It does what it may, and never fails."""
        try:
            stores = clone.changed_stores(self.main, self.backup_folder) if self.backup_folder else []
            if stores and self.installed and not os.path.islink(self.backup_folder):
                from harness.project import git_backup

                self.restore()
                if not self._reads_copies:
                    git_backup.update(self.main, self.backup_folder, stores)
        except (OSError, HarnessError):
            pass

    def restore(self) -> None:
        """Bring back what `git clean` took. Where that cannot be written, read the copies instead."""
        if not self.backup_folder or os.path.islink(self.backup_folder):
            return
        from harness.project import git_backup

        try:
            git_backup.restore(self.main, self.backup_folder)
            self._reads_copies = False
        except OSError:
            self._reads_copies = True

    def rewrite(self, path: str, content: bytes | None) -> None:
        """Replace a personal file and its copy, or with None delete both. The caller holds the store's lock."""
        copy = self.backup_folder + path.removeprefix(self.main)
        # The copy goes first: if that fails, or we are killed, no clean can bring the old content back.
        if self.backup_folder and not self._reads_copies:
            files.remove(copy)
        if content is None:
            files.remove(path)
        else:
            files.replace(path, content, durable=True)
        self.back_up()

    @property
    def installed(self) -> bool:
        # On a branch older than `init`, only the personal folders are there.
        signs = [f"{base}/.harness/{name}" for base in (self.root, self.personal_root) for name in ("VERSION", "state")]
        if any(map(os.path.exists, signs)):
            return True
        # A clean may have taken all of `.harness/`.
        return bool(self.backup_folder) and os.path.isdir(f"{self.backup_folder}/.harness")

    @property
    def paused(self) -> bool:
        return os.path.exists(self.outside("paused"))

    def leave(self) -> None:
        """Pause the hooks of a project whose committed files stay. A pause that has words in it is not announced."""
        files.replace(self.outside("paused"), b"uninstalled\n")

    @property
    def has_left(self) -> bool:
        return bool(files.size(self.outside("paused")))

    def check_format(self) -> None:
        """Raise if a newer harness wrote `.harness/`."""
        version = files.read_text(self.committed("VERSION")).strip()
        if version.isdecimal() and int(version) > FORMAT_VERSION:
            raise HarnessError(f".harness/ has format {version}, and this harness knows {FORMAT_VERSION}. Upgrade it.")


def nearest_project(start: str) -> Project | None:
    """Return the nearest installed project at or above a folder, trusted or not. See `everywhere.find`."""
    folders = clone.upwards(os.path.realpath(start))
    for folder in folders:
        if os.path.isdir(f"{folder}/.harness") or os.path.exists(f"{folder}/.git"):
            project = Project(folder)
            if project.installed:
                return project
    # After a clean, nothing in the checkout may show that a subfolder is a project.
    return next((project for project in map(Project, folders) if project.installed), None)


def find_remains(start: str) -> Project | None:
    """Return a project whose `.harness/` has been deleted, known by its constitution."""
    folders = clone.upwards(os.path.realpath(start))
    return next((Project(folder) for folder in folders if os.path.isfile(f"{folder}/{CONSTITUTION}")), None)


def say(name: str, /, **values: object) -> str:
    """Return the message `file.section` of `templates/messages/`, filled in. A value that is missing is an error."""
    file, _, section = name.partition(".")
    text = "\n" + files.read_text(f"{PACKAGE}/templates/messages/{file}.txt")
    from_section_on = text.split(f"\n== {section}\n")[1]
    wording = from_section_on.partition("\n== ")[0].strip("\n")
    return wording.format(**values)
