import pytest

from tests.git_settings import git_settings  # noqa: F401
from tests.learn.conftest import session, stored, submit
from tests.support import Agent, configure, context_of, refusal_of, rejected

RULES = ".harness/rules.jsonl"


def refuse_commits(place):
    hook = place.put(".git/hooks/commit-msg", "#!/bin/sh\necho HOOK-SAYS-NO; exit 1\n")
    hook.chmod(0o755)
    return hook


def head(place):
    return place.git("rev-parse", "HEAD").strip()


@pytest.mark.parametrize(("level", "effect"), [("L1", context_of), ("L2", refusal_of)])
def test_an_approved_rule_holds_at_its_level(taught, level, effect):
    submit(taught, level)
    taught.harness("learn", "approve", "P-001", "--because", "we use pnpm")
    assert "we use pnpm" in effect(Agent(taught).before_shell("npm i x"))


@pytest.mark.usefixtures("git_settings")
def test_approve_commits_only_its_own_change(taught):
    taught.harness("rule", "add", "--command", "mine", "--because", "not committed yet")
    taught.put("staged.py", "")
    taught.git("add", "staged.py")
    taught.harness("learn", "approve", "P-001")
    assert taught.git("show", "--format=%s", "--numstat") == f"learn: apply P-001\n\n1\t0\t{RULES}\n"
    assert taught.git("status", "--porcelain") == f" M {RULES}\nA  staged.py\n"


def test_a_rules_file_that_git_ignores_is_changed_without_a_commit(taught):
    taught.put(".git/info/exclude", f"{RULES}\n")
    assert "without a commit" in taught.harness("learn", "approve", "P-001")
    assert "nothing to commit" in taught.harness("learn", "--unlearn", "P-001")
    assert not (taught.project / RULES).exists()


def test_a_refused_commit_leaves_the_files_as_they_were(taught):
    refuse_commits(taught)
    assert "HOOK-SAYS-NO" in rejected(taught, "learn", "approve", "P-001")
    assert taught.git("status", "--porcelain") == ""


def test_a_wrong_id_stops_approve_before_its_first_commit(taught):
    before = head(taught)
    assert "no pattern P-009" in rejected(taught, "learn", "approve", "P-001", "P-009")
    assert head(taught) == before


@pytest.mark.usefixtures("git_settings")
def test_a_pattern_is_not_applied_twice(applied):
    assert "already applied" in rejected(applied, "learn", "approve", "P-001")


def test_approving_several_goes_on_after_one_that_is_applied(applied):
    session(applied, *["git stash"] * 3)
    applied.harness("learn")
    assert applied.harness("learn", "approve", "1", "2").startswith("Applied P-002")


def test_unlearn_removes_only_its_own_rule(applied):
    applied.harness("rule", "add", "--command", "mine", "--because", "not committed yet")
    applied.harness("learn", "--unlearn", "P-001")
    assert [rule["command"] for rule in applied.json("rule", "list")] == ["mine"]


def test_an_unlearning_survives_a_merge_with_a_branch_that_adds_a_rule(applied):
    applied.git("switch", "--quiet", "-c", "other")
    applied.harness("rule", "add", "--command", "mine", "--because", "theirs")
    applied.commit("Add a rule")
    applied.git("switch", "--quiet", "-")
    applied.harness("learn", "--unlearn", "P-001")
    applied.git("merge", "--no-edit", "other")
    assert [rule["command"] for rule in applied.json("rule", "list")] == ["mine"]


def test_a_pattern_can_be_approved_and_unlearned_a_second_time(applied):
    applied.harness("learn", "--unlearn", "P-001")
    applied.harness("learn", "approve", "[p-001]")
    assert len(applied.json("rule", "list")) == 1
    applied.harness("learn", "--unlearn", "001")
    assert applied.json("rule", "list") == []
    assert applied.git("status", "--porcelain") == ""


@pytest.mark.usefixtures("git_settings")
def test_unlearn_records_its_commit_and_reason(applied):
    applied.harness("learn", "--unlearn", "P-001", "--because", "too strict")
    record = stored(applied, "unlearned/P-001.json")
    assert applied.git("log", "-1", "--format=%H %s") == f"{record['commit']} learn: unlearn P-001\n"
    assert record["reason"] == "too strict"


def test_unlearning_twice_commits_once(applied):
    applied.harness("learn", "--unlearn", "P-001")
    before = head(applied)
    assert applied.harness("learn", "--unlearn", "P-001") == "P-001 is already unlearned.\n"
    assert head(applied) == before


def test_an_unlearned_pattern_returns_only_with_a_new_signal(applied):
    applied.harness("learn", "--unlearn", "P-001")
    assert applied.json("learn")["promoted"] == 0
    session(applied, "npm install")
    assert applied.json("learn")["promoted"] == 1


@pytest.mark.parametrize(
    ("pattern_id", "code", "message"),
    [("../x", 2, "not a pattern id"), ("P-009", 1, "no pattern P-009"), ("P-001", 1, "never applied")],
)
def test_unlearn_says_what_is_wrong_with_an_id(taught, pattern_id, code, message):
    assert message in rejected(taught, "learn", "--unlearn", pattern_id, code=code)


def test_unlearn_leaves_an_edited_rule_alone(applied):
    rules = applied.project / RULES
    edited = rules.read_text().replace("npm install", "npm ci")
    rules.write_text(edited)
    assert f"git revert {head(applied)[:12]}" in rejected(applied, "learn", "--unlearn", "P-001")
    assert rules.read_text() == edited


def test_unlearn_on_another_branch_says_so(applied):
    applied.git("switch", "--quiet", "-c", "before", "HEAD~1")
    assert "not on this branch" in rejected(applied, "learn", "--unlearn", "P-001")


def test_a_refused_reversal_stays_staged_and_can_be_finished(applied):
    hook = refuse_commits(applied)
    assert f"staged in {RULES}" in rejected(applied, "learn", "--unlearn", "P-001")
    hook.unlink()
    assert "in commit" in applied.harness("learn", "--unlearn", "P-001")
    assert applied.git("status", "--porcelain") == ""


@pytest.mark.usefixtures("git_settings")
def test_a_pattern_that_was_reverted_by_hand_can_be_approved_again(applied):
    applied.git("revert", "--no-edit", "HEAD")
    assert applied.json("learn", "show", "P-001")["status"] == "unlearned"
    assert "Applied" in applied.harness("learn", "approve", "P-001")


@pytest.fixture(params=["recall", "security"], ids=["skill", "reviewer"])
def with_paragraph(taught, request):
    configure(taught, 'junior_reviewers=["security"]')
    taught.commit("Add a reviewer")
    submit(taught, "L3", "--target", request.param)
    taught.harness("learn", "approve", "P-001", "--because", 'say """no\\')
    return taught


def test_a_paragraph_goes_into_each_hosts_copy(with_paragraph):
    changed = with_paragraph.git("show", "--format=", "--name-only").split()
    assert len(changed) == 2
    for path in changed:
        assert "Before you run `npm install`" in (with_paragraph.project / path).read_text()


def test_a_paragraph_survives_init(with_paragraph):
    assert "Kept your own" not in with_paragraph.harness("init")
    assert with_paragraph.git("status", "--porcelain") == ""


def test_a_paragraph_goes_without_a_trace(with_paragraph):
    with_paragraph.harness("learn", "--unlearn", "P-001")
    assert with_paragraph.git("diff", "HEAD~2") == ""
