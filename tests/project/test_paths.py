import pytest

from harness.base import HarnessError
from harness.project import find_remains, git, nearest_project


def test_a_worktree_shares_personal_files(project, worktree):
    assert worktree.personal("state") == project.personal("state")


def test_a_worktree_has_its_own_branch(worktree):
    assert worktree.branch == "fix/vat"


def test_a_worktree_without_an_install_uses_the_main_constitution(project, worktree):
    assert worktree.in_force("constitution.md") == f"{project.root}/constitution.md"


def test_a_detached_head_has_no_branch(bare, project):
    bare.git("checkout", "-q", "--detach")
    assert project.branch == ""


@pytest.mark.parametrize(
    ("branch", "feature"), [("Fix/vat", "vat"), ("ann/vat", "ann/vat"), ("main", None), ("", None)]
)
def test_the_feature_of_a_branch(project, branch, feature):
    assert project.feature_of(branch) == feature


def test_the_default_branch_of_origin_is_no_feature(bare, project):
    bare.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    assert project.feature_of("develop") is None


def test_a_path_through_a_link_to_the_project_is_relative(bare, project):
    (bare.folder / "link").symlink_to(bare.project)
    assert project.relative(f"{bare.folder}/link/a.py") == "a.py"


def test_a_path_elsewhere_stays_absolute(project):
    assert project.relative(f"{project.root}2/a.py") == f"{project.root}2/a.py"


def test_a_linked_file_has_both_names(bare, project):
    (bare.project / "link.py").symlink_to("real.py")
    assert project.aliases(f"{project.root}/link.py") == ["link.py", "real.py"]


@pytest.mark.parametrize(("typed", "meant"), [("a.py", "lib/a.py"), ("lib/a.py", "lib/a.py"), ("*.py", "*.py")])
def test_a_path_typed_in_a_subfolder(bare, project, monkeypatch, typed, meant):
    bare.put("lib/a.py", "")
    monkeypatch.chdir(bare.project / "lib")
    assert project.typed_path(typed) == meant


def test_a_project_is_found_from_below(bare):
    bare.put(".harness/VERSION", "1\n")
    assert nearest_project(f"{bare.project}/a/b").root == str(bare.project)


def test_a_constitution_alone_is_only_the_remains_of_a_project(bare):
    bare.put("constitution.md", "")
    assert nearest_project(str(bare.project)) is None
    assert find_remains(str(bare.project)).root == str(bare.project)


def test_a_newer_format_is_refused(bare, project):
    bare.put(".harness/VERSION", "2\n")
    with pytest.raises(HarnessError, match="has format 2"):
        project.check_format()


def test_git_lists_odd_names_as_they_are(bare, project):
    bare.put("验 证\r.py", "")
    assert git.paths(project.root, "ls-files", "--others") == ["验 证\r.py"]


def test_a_failure_of_git_names_its_cause(tmp_path):
    with pytest.raises(HarnessError, match="git status failed: fatal"):
        git.run(str(tmp_path), "status")


def test_a_missing_git_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HarnessError, match="git is not on PATH"):
        git.run(str(tmp_path), "status")
