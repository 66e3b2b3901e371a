"""The skill-load marker. It holds names that the stream of steps has already checked, and nothing else."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json

DEFAULT_PREFIX = "harness-skills"
_MOST_DOCS = 12


def of(summary: Json, prefix: str = DEFAULT_PREFIX) -> str:
    docs = summary["docs"]
    more = f" +{len(docs) - _MOST_DOCS} more" * (len(docs) > _MOST_DOCS)
    halves = [",".join(summary["skills"]), f"docs: {','.join(docs[:_MOST_DOCS])}{more}" * bool(docs)]
    return f"[{prefix}: {' | '.join(filter(None, halves))}]" if any(halves) else ""
