"""Asking git what became of shared lines that this checkout lacks. `copies` caches the answer."""

import os
from functools import cached_property

from harness.base import clock, jsonl
from harness.memory import entries, places, shared
from harness.memory.shapes import Row
from harness.project import Project, git

_CLOCK_SLACK = 30 * clock.DAY
_PLAIN_PATCHES = ("--patch", "--unified=0", "--text", "--no-color")
_FILE = "./.harness/memory/decisions.jsonl"


def surviving(project: Project, strays: list[Row]) -> list[Row]:
    """Return the present version of each copy that still counts. One from an unmerged branch has `on_branch`."""
    clone = _Clone(project, since=min(row["ts"] for row in strays))
    return [row for stray in strays for row in clone.trace(stray)]


def additions(project: Project, *selection: str) -> list[tuple[str, Row]]:
    """Return each row that the selected commits add to the file, oldest first, with its author as `NAME <EMAIL>`."""
    options = ("--reverse", "--full-history", "--no-show-signature", "--format=@@@%aN <%aE>", *_PLAIN_PATCHES)
    log = git.attempt(project.root, "log", *options, *selection, "--", _FILE, offline=True).stdout
    author = ""
    found = []
    for line in log.split("\n"):
        if line.startswith("@@@"):
            author = line.removeprefix("@@@")
        elif line.startswith("+") and (row := jsonl.parse(line[1:])):
            found.append((author, entries.complete(row)))
    return found


class _Clone:
    """What the checkouts, the branches and their history hold. Git is asked only when an answer needs it."""

    def __init__(self, project: Project, since: str) -> None:
        self._project = project
        self._checkouts = shared.checkouts_by_name(project)
        self._since = clock.stamp(max((clock.to_seconds(since) or 0) - _CLOCK_SLACK, clock.DAY))
        self._histories: dict[tuple[str, ...], set[str]] = {}

    def trace(self, stray: Row) -> list[Row]:
        for branch, rows in self._versions.items():
            if any(row["id"] == stray["id"] for row in rows):
                return self._from_branch(stray["id"], branch)
        return [stray] if self._was_only_mislaid(stray) else []

    def _from_branch(self, row_id: str, branch: str) -> list[Row]:
        """Return the branch's row with what retires it there, unless the branch merely predates its removal."""
        if self._was_removed(row_id):
            return []
        rows = self._versions[branch]
        found = [row for row in rows if row_id in (row["id"], jsonl.text_at(row, "retires"))]
        return [row | {"on_branch": branch} for row in found] if self._is_meant_for_git else found

    def _was_removed(self, row_id: str) -> bool:
        """Return whether this branch, or a default branch, once had the line and has it no more."""
        defaults = [name for name in self._branches if self._is_default(name)]
        lacking = [name for name in defaults if all(row["id"] != row_id for row in self._versions[name])]
        return row_id in self._ever_in("HEAD", *(self._branches[name] for name in lacking))

    def _was_only_mislaid(self, stray: Row) -> bool:
        """Return whether a line that was never committed went with its whole file, as by `git clean`."""
        home = self._checkouts.get(str(stray.get("worktree", "")))
        if home and os.path.exists(places.shared_file(home)):
            # An older copy does not name its worktree, and outside git each worktree has a file of its own.
            return "worktree" not in stray and bool(stray.get("feature")) and not self._is_meant_for_git
        if not self._is_meant_for_git:
            return True
        branch = stray.get("made_on")
        has_its_branch = not branch or branch == self._project.branch or branch in self._branches
        return has_its_branch and stray["id"] not in self._ever_in("--all", "--reflog")

    def _is_default(self, name: str) -> bool:
        is_remote = self._branches[name].startswith("refs/remotes/")
        return self._project.feature_of(name.partition("/")[2] if is_remote else name) is None

    @cached_property
    def _is_meant_for_git(self) -> bool:
        """False outside git, and where git ignores the file, as after `init --local`."""
        return bool(self._project.git_dir) and git.attempt(self._project.root, "check-ignore", _FILE).returncode != 0

    @cached_property
    def _branches(self) -> dict[str, str]:
        """Full refs by short name, local ones first."""
        if not self._project.git_dir:
            return {}
        refs = git.run(self._project.root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
        return {ref.split("/", 2)[2]: ref for ref in refs if not ref.endswith("/HEAD")}

    @cached_property
    def _versions(self) -> dict[str, list[Row]]:
        """The file on each branch, default ones first. Where one is checked out, its uncommitted changes count."""
        versions = self._committed_versions()
        for name, checkout in self._checkouts.items():
            versions[checkout.branch or name or "HEAD"] = shared.read(checkout)
        return versions

    def _committed_versions(self) -> dict[str, list[Row]]:
        names = sorted(self._branches, key=self._is_default, reverse=True)
        if not names:
            return {}
        root = self._project.root
        wanted = "".join(f"{self._branches[name]}:{_FILE}\n" for name in names)
        blobs = git.run(root, "cat-file", "--batch-check=%(objectname)", stdin=wanted, offline=True).splitlines()
        present = sorted({blob for blob in blobs if not blob.endswith(" missing")})
        texts = git.run(root, "cat-file", "--batch=\x1e", stdin="".join(f"{blob}\n" for blob in present), offline=True)
        rows = dict(zip(present, map(shared.parse, texts.split("\x1e\n")[1:]), strict=False))
        return {name: rows.get(blob, []) for name, blob in zip(names, blobs, strict=True)}

    def _ever_in(self, *revisions: str) -> set[str]:
        if revisions not in self._histories:
            added = additions(self._project, f"--since={self._since}", *revisions)
            self._histories[revisions] = {row["id"] for _, row in added}
        return self._histories[revisions]
