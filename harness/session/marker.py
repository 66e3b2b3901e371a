"""The skill-load marker. It holds names that the stream of steps has already checked, and nothing else."""

from harness.session.summary import Skills

DEFAULT_PREFIX = "harness-skills"
_MOST_DOCS = 12


def of(summary: Skills, prefix: str = DEFAULT_PREFIX) -> str:
    halves = []
    if summary["skills"]:
        halves.append(",".join(summary["skills"]))
    if summary["docs"]:
        halves.append(_docs_in_words(summary["docs"]))
    if not halves:
        return ""
    return f"[{prefix}: {' | '.join(halves)}]"


def _docs_in_words(docs: list[str]) -> str:
    words = f"docs: {','.join(docs[:_MOST_DOCS])}"
    if len(docs) > _MOST_DOCS:
        words += f" +{len(docs) - _MOST_DOCS} more"
    return words
