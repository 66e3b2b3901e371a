"""Git decides what a shared decision says and whether it holds, whatever its personal copy says."""

import pytest

from harness import api
from harness.base import jsonl
from harness.memory import entries, hints
from harness.project import Project, git
from tests.git_settings import git_settings  # noqa: F401
from tests.memory.support import NOTES, SHARED, headlines, manifest, put_rows, read


def decide(project, text, **options):
    return api.remember(project, None, text, kind="decision", **options)["entry"]["id"]


def commit_decision(place, text, **options):
    decision = decide(Project(str(place.project)), text, **options)
    place.commit("Decide")
    return decision


def decide_on_branch(place, text, **options):
    place.git("switch", "-c", "feat/money")
    decision = commit_decision(place, text, **options)
    place.git("switch", "main")
    return decision


def states(project):
    return {entry["summary"]: " ".join(entries.marks(entry)) for entry in read(project).live}


def retype(place, old, new):
    place.put(SHARED, (place.project / SHARED).read_text().replace(old, new))


@pytest.fixture
def floats(bare):
    return commit_decision(bare, "Use floats")


@pytest.mark.usefixtures("git_settings")
def test_a_reverted_decision_is_found_only_by_a_deep_search_and_is_marked(bare, project, floats):
    bare.git("revert", "--no-edit", "HEAD")
    assert manifest(project) == []
    assert api.search(project, None, "floats")["entries"] == []
    assert "(retired: no longer in the shared file)" in api.search(project, None, "floats", deep=True)["text"]


def test_a_branch_from_before_the_revert_does_not_keep_a_decision_alive(bare, project, floats):
    bare.git("branch", "later")
    bare.git("branch", "earlier", "HEAD~1")
    bare.git("revert", "--no-edit", "HEAD")
    assert manifest(project) == []
    bare.git("switch", "earlier")
    assert manifest(project) == []


def test_a_line_deleted_by_hand_stops_holding_before_any_commit(bare, project, floats):
    bare.put(SHARED, "")
    assert manifest(project) == []


def test_a_word_edited_by_hand_is_listed_once(bare, project, floats):
    retype(bare, "floats", "cents")
    assert headlines(read(project).find(floats)) == ["Use cents"]


def test_an_edit_by_hand_is_listed_once_after_a_merge_keeps_both_lines(bare, project, floats):
    line = (bare.project / SHARED).read_text()
    bare.put(SHARED, line.replace("floats", "cents") + line)
    assert manifest(project) == ["Use cents"]


def test_a_reverted_superseding_brings_the_earlier_decision_back(bare, project, floats):
    commit_decision(bare, "Use cents", supersedes=floats)
    bare.git("revert", "--no-edit", "HEAD")
    assert states(project) == {"Use floats": ""}


def test_a_reverted_forgetting_brings_the_decision_back(bare, project, floats):
    api.forget(project, floats)
    bare.git("restore", SHARED)
    assert manifest(project) == ["Use floats"]


def test_a_personal_note_comes_back_when_its_shared_successor_is_reverted(bare, project):
    commit_decision(bare, "Use cents", supersedes=decide(project, "Mine", personal=True))
    bare.git("revert", "--no-edit", "HEAD")
    assert manifest(project) == ["Mine"]


@pytest.mark.usefixtures("git_settings")
def test_an_unmerged_superseding_names_its_branch_on_both_decisions(bare, project, floats):
    decide_on_branch(bare, "Use cents", supersedes=floats)
    assert states(project) == {
        "Use floats": "(holds here; branch feat/money drops it)",
        "Use cents": "(on branch feat/money, not merged here)",
    }


@pytest.mark.parametrize("packed", [False, True])
def test_a_branch_thrown_away_takes_its_decision_and_its_superseding_along(bare, project, floats, packed):
    decide_on_branch(bare, "Use cents", supersedes=floats)
    if packed:
        bare.git("pack-refs", "--all")
    read(project)
    bare.git("branch", "-D", "feat/money")
    assert states(project) == {"Use floats": ""}


def test_a_hint_ends_with_its_branch(bare, project):
    decide_on_branch(bare, "Use cents", files=["src"])
    for _ in range(2):
        assert len(hints.for_files(project, 30, ["src/cart.py"])) == 1
    bare.git("branch", "-D", "feat/money")
    assert hints.for_files(project, 30, ["src/cart.py"]) == []


@pytest.mark.usefixtures("git_settings")
def test_a_squashed_decision_holds_until_it_is_reverted_though_its_branch_stays(bare, project):
    decide_on_branch(bare, "Use cents")
    bare.git("merge", "--squash", "feat/money")
    bare.commit("Squash")
    assert states(project) == {"Use cents": ""}
    bare.git("revert", "--no-edit", "HEAD")
    assert states(project) == {}


def test_a_rebased_branch_keeps_its_decision(bare, project):
    decide_on_branch(bare, "Use cents")
    bare.commit("Move on")
    bare.git("rebase", "main", "feat/money")
    bare.git("switch", "main")
    assert states(project) == {"Use cents": "(on branch feat/money, not merged here)"}


def test_a_teammates_superseding_holds_on_a_branch_older_than_the_decision(bare, project, floats):
    theirs = entries.note("decision", "Use cents", personal=False)
    jsonl.append(str(bare.project / SHARED), [theirs, entries.retirement(floats, theirs["id"])])
    bare.commit("Pull")
    assert manifest(project) == ["Use cents"]
    bare.git("switch", "-c", "old", "HEAD~2")
    assert manifest(project) == []


def test_an_uncommitted_decision_in_a_worktree_shows_until_that_is_thrown_away(bare, project):
    tree = bare.worktree("feat/side")
    decide(Project(str(tree)), "Use cents")
    assert states(project) == {"Use cents": "(on branch feat/side, not merged here)"}
    bare.git("worktree", "remove", "--force", str(tree))
    bare.git("branch", "-D", "feat/side")
    assert states(project) == {}


def test_a_decision_outlives_the_cleaning_of_a_file_that_was_never_committed(bare, project):
    decide(project, "Use cents")
    bare.git("clean", "-fd")
    decide(project, "Ship on Mondays")
    assert states(project) == {"Use cents": "", "Ship on Mondays": ""}


def test_where_git_ignores_the_file_a_decision_outlives_its_worktree(bare, project):
    bare.put(".git/info/exclude", ".harness/\n")
    tree = bare.worktree("feat/side")
    decide(project, "Ship on Mondays")
    decide(Project(str(tree)), "Use cents")
    assert states(Project(str(tree))) == {"Use cents": "", "Ship on Mondays": ""}
    bare.git("worktree", "remove", "--force", str(tree))
    bare.git("branch", "-D", "feat/side")
    assert states(project) == {"Use cents": "", "Ship on Mondays": ""}


@pytest.mark.usefixtures("git_settings")
def test_copies_that_do_not_say_where_they_were_made_follow_git_too(bare, project, floats):
    commit_decision(bare, "Use cents", supersedes=floats)
    put_rows(bare, NOTES, *jsonl.read(str(bare.project / SHARED)))
    bare.git("revert", "--no-edit", "HEAD")
    assert manifest(project) == ["Use floats"]


def test_git_is_not_asked_again_while_no_branch_moves(bare, project, monkeypatch):
    decide_on_branch(bare, "Use cents")
    first = states(project)
    monkeypatch.delattr(git, "attempt")
    assert states(project) == first


def test_without_git_no_copy_is_dropped(bare, project, monkeypatch):
    decide_on_branch(bare, "Use cents")
    monkeypatch.setenv("PATH", "")
    assert manifest(project) == ["Use cents"]
