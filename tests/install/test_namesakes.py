"""A person's own skill or agent that has the name of one of ours."""

import pytest

from tests.support import configure


@pytest.mark.parametrize(
    "path",
    [
        ".agents/skills/review/SKILL.md",
        ".codex/skills/review/SKILL.md",
        ".claude/skills/review/SKILL.md",
        ".claude/agents/security-reviewer.md",
        ".codex/agents/security-reviewer.toml",
    ],
)
def test_init_names_it(bare, path):
    own = bare.home / path
    own.parent.mkdir(parents=True)
    own.write_text("Mine.\n")
    assert f"Your own {own} has the name of" in configure(bare, 'junior_reviewers=["security"]')
