import pytest

from harness.hosts import stream


@pytest.mark.parametrize(
    ("path", "skill"),
    [
        ("/p/.claude/skills/ship/SKILL.md", "ship"),
        ("/p/.agents/skills/ship/docs/a.md", "ship"),
        ("/h/.codex/skills/.system/ship/SKILL.md", "ship"),
        ("/h/.claude/plugins/cache/market/pack/1.0/skills/ship/SKILL.md", "pack:ship"),
        ("/h/.claude/plugins/pack/skills/ship/SKILL.md", "pack:ship"),
        ("/h/.codex/superpowers/skills/ship/SKILL.md", "ship"),
        ("/h/.agents/skills/group/ship/SKILL.md", "ship"),
        ("/h/.codex/plugins/cache/skills/pack/0.1.0/skills/ship/SKILL.md", "pack:ship"),
        ("/p/.claude/worktrees/w/skills/ship/SKILL.md", ""),
        ("/p/src/skills/ship/SKILL.md", ""),
        ("/p/.claude/skills/README.md", ""),
    ],
)
def test_the_skill_that_holds_a_file(path, skill):
    assert stream.skill_at(path)[0] == skill


@pytest.mark.parametrize(("name", "is_one"), [("pack:发布", True), ("a:b:c", False), ("../a", False), ("", False)])
def test_a_skills_name(name, is_one):
    assert stream.is_skill_name(name) is is_one


@pytest.mark.parametrize(("path", "skills"), [("/h/dots/skills/ship/SKILL.md", ["ship"]), ("/p/skills/a/SKILL.md", [])])
def test_a_skill_outside_the_work_is_loaded_and_one_inside_it_is_only_read(path, skills):
    assert [step["skill"] for step in stream.steps_for_read(path, {}, "/p")] == skills
