import pytest

from harness.hosts import stream
from harness.session import listing
from harness.session.summary import of_steps
from harness.test_bed import transcripts

SKILL = ".claude/skills/tdd"


def marker_of(log):
    return listing.marker_of(of_steps(stream.whole(str(log.path))))


@pytest.fixture
def log(tmp_path, host):
    return transcripts.begin(host, tmp_path / "t.jsonl", "s", tmp_path).prompt(
        f"Read {SKILL}/docs/typed.md, /secret and $secret"
    )


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"cat .agents/skills/debug/SKILL.md {SKILL}/SKILL.md .claude/skills/debug/SKILL.md", "debug,tdd"),
        (
            f"cd {SKILL} && sed -n 1,9p SKILL.md docs/red-green.md; head -n 5 mocking.txt",
            "tdd | docs: mocking,red-green",
        ),
        (f"cat {SKILL}/a.md", "docs: a"),
        ("cat /h/.claude/plugins/cache/market/pack/1.0/skills/plan/SKILL.md", "pack:plan"),
        (
            "cat " + " ".join(f"{SKILL}/{n:02}.md" for n in range(14)),
            f"docs: {','.join(f'{n:02}' for n in range(12))} +2 more",
        ),
        (f"echo {SKILL}/SKILL.md; ls {SKILL}/a.md", ""),
        (f"cat > {SKILL}/SKILL.md <<EOF\nx\nEOF", ""),
        (f"sed -i s/a/b/ {SKILL}/a.md", ""),
        (f"cat '{SKILL}/a],b.md' {SKILL}/*.md {SKILL}/../../../private.md", ""),
        ("cat src/skills/tdd/SKILL.md .claude/worktrees/w/skills/x/plan.md", ""),
    ],
)
def test_only_real_reads_count(log, command, expected):
    assert marker_of(log.shell(command, f"See {SKILL}/docs/output.md")) == (
        expected and f"[harness-skills: {expected}]"
    )


def test_a_failed_read_is_no_load(log):
    log.shell(f"cat {SKILL}/SKILL.md", "denied", "failed").edit(f"{SKILL}/docs/written.md")
    assert marker_of(log.shell(f"cat {SKILL}/a.md; true", f"cat: {SKILL}/a.md: No such file or directory")) == ""


def test_claude_codes_skill_calls_and_typed_commands(tmp_path):
    log = transcripts.begin("claude", tmp_path / "t.jsonl", "s", tmp_path)
    log.tool("Skill", {"skill": "nope"}, "Unknown skill", "failed").tool("Skill", {"skill": "pack:plan"})
    log.prompt("<command-name>/compact</command-name>").prompt(
        "<command-name>/recall</command-name><command-args>x</command-args>"
    )
    log.row(
        {"type": "user", "isMeta": True, "message": {"content": "Base directory for this skill: /any/place\n\nText"}}
    )
    log.tool("Read", {"file_path": "/any/place/tips.md"})
    assert marker_of(log) == "[harness-skills: pack:plan,recall | docs: tips]"


def test_codexs_typed_skill_and_the_command(bare):
    log = transcripts.begin("codex", bare.folder / "t.jsonl", "s", bare.project)
    assert bare.harness("skills", "marker", str(log.path)) == ""
    content = [{"text": "<skill>\n<name>recall</name>\n<path>/p/recall/SKILL.md</path>"}]
    log.row({"type": "response_item", "payload": {"type": "message", "role": "user", "content": content}})
    assert bare.harness("skills", "marker", str(log.path)) == "[harness-skills: recall]\n"
