"""Chores whose words could also name a feature. "Tag a release" is one, and "add tags" is none."""

from collections.abc import Callable

from harness.session import prose

_FAILURES = "failed, fails, failing, red"
# A chore has one of the first words, then one of the phrases, and names so many other subjects at most.
_KINDS = (
    ("fix resolve", "type error, type errors, typescript errors, compile errors, compiler errors", 0),
    ("fix update", "snapshot tests, e2e tests, integration tests", 0),
    ("make keep", "happy", 0),
    ("ci", _FAILURES, 1),
    ("fix resolve", "merge conflict, merge conflicts", 3),
    ("regenerate update refresh", "lockfile, lock file", 0),
    ("clean remove delete", "temp files, debug prints, debug logs, debug code", 0),
    ("save add put write store note update", "to memory, your memory, handoff", 0),
    ("add put update", "to gitignore, in gitignore, the gitignore", 2),
    ("bump tag cut publish", "version, release", 0),
    ("close reopen", "issue, ticket", 0),
    ("create open file", "follow up issue, follow up ticket", 2),
    ("sync", "upstream, origin, main, master", 0),
    ("move delete remove prune clean", "worktree, worktrees, branch, branches", 0),
    ("take verify", "screenshot, screenshots", 0),
    ("do run", "self review, review of the diff", 0),
    # The one subject is who reviewed.
    ("address", "comments, feedback, findings, suggestions", 1),
    ("fix apply resolve handle", "review comments, review feedback, review findings, review suggestions", 1),
)
# "Build" and "lint" are verbs too, so only a failure that follows at once makes a report of them.
_FAILED_CHECKS = [[check, state] for check in ("build", "lint") for state in _FAILURES.split(", ")]
_INSTRUCTION_FILES = (" claude md ", " agents md ")
_OF_INSTRUCTIONS = "claude agents save note record remember forget"


def is_chore(words: list[str], subjects_of: Callable[[str], list[str]]) -> bool:
    def count_subjects_beside(own: list[str]) -> int:
        return len(subjects_of(" ".join(word for word in words if word not in own)))

    spaced = prose.spaced(words)
    if any(name in spaced for name in _INSTRUCTION_FILES):
        return not count_subjects_beside(_OF_INSTRUCTIONS.split())
    gist = prose.spaced([word for word in words if word not in ("is", "was", "still", "keeps")])
    if any(prose.spaced(report) in gist and count_subjects_beside(report) <= 1 for report in _FAILED_CHECKS):
        return True
    for openers, phrases, others in _KINDS:
        rests = [spaced.partition(f" {opener} ")[2] for opener in openers.split() if opener in words]
        is_worded_so = any(f" {phrase} " in f" {rest}" for rest in rests for phrase in phrases.split(", "))
        if is_worded_so and count_subjects_beside(f"{openers} {phrases}".replace(",", "").split()) <= others:
            return True
    return False
