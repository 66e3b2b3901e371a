"""Chores whose words could also name a feature. "Tag a release" is one, and "add tags" is none."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# A chore has one of the verbs, then one of the objects, and names so many other subjects at most.
_KINDS = (
    ("save add put write store note update", ("to memory", "your memory", "handoff"), 0),
    ("add put update", ("to gitignore", "in gitignore", "the gitignore"), 2),
    ("bump tag cut publish", ("version", "release"), 0),
    ("close reopen", ("issue", "ticket"), 0),
    ("sync", ("upstream", "origin", "main", "master"), 0),
    ("delete remove prune clean", ("worktree", "worktrees", "branch", "branches"), 0),
    ("take verify", ("screenshot", "screenshots"), 0),
    # The one subject is who reviewed.
    ("address", ("comments", "feedback", "findings", "suggestions"), 1),
    ("fix apply resolve handle", ("review comments", "review feedback", "review findings", "review suggestions"), 1),
)
_INSTRUCTION_FILES = (" claude md ", " agents md ")
_OF_INSTRUCTIONS = "claude agents save note record remember forget"


def is_chore(words: list[str], subjects_of: Callable[[str], list[str]]) -> bool:
    def count_subjects_beside(own: list[str]) -> int:
        return len(subjects_of(" ".join(word for word in words if word not in own)))

    spaced = f" {' '.join(words)} "
    if any(name in spaced for name in _INSTRUCTION_FILES):
        return not count_subjects_beside(_OF_INSTRUCTIONS.split())
    for verbs, objects, others in _KINDS:
        after_verb = [spaced.partition(f" {verb} ")[2] for verb in verbs.split()]
        if any(f" {name} " in f" {rest}" for name in objects for rest in after_verb):
            return count_subjects_beside(" ".join([verbs, *objects]).split()) <= others
    return False
