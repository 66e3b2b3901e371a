"""What belongs to one clone, and what survives `git clean`."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.project import Project
from tests.support import Agent, init_in_process

NOTES = ".harness/memory/sessions/recall/observations.jsonl"


def settled(folder):
    project = Project(str(folder))
    project.settle()
    return project


def notes(place, **options):
    return place.harness("recall", "cents", **options)


@pytest.fixture
def noted(shop):
    shop.harness("remember", "--kind", "observation", "Prices are cents")
    return shop


def test_a_moved_clone_keeps_its_folder(bare):
    before = settled(bare.project).outside("")
    assert settled(bare.project.rename(bare.folder / "moved")).outside("") == before


def test_a_copy_gets_a_folder_of_its_own_and_the_original_keeps_its(bare):
    before = settled(bare.project).outside("")
    assert settled(shutil.copytree(bare.project, bare.folder / "copy")).outside("") != before
    assert settled(bare.project).outside("") == before


def test_a_fresh_clone_at_the_same_path_gets_a_folder_of_its_own(shop):
    shop.harness("pause")
    origin = shop.project.rename(shop.folder / "origin")
    shop.git("clone", "-q", str(origin), str(shop.project), cwd=shop.folder)
    assert "OBS-" in shop.harness("remember", "--kind", "observation", "Prices are cents")
    assert len(list(shop.home.glob(".local/share/harness/projects/*/clone"))) == 2


def test_a_hostile_id_becomes_no_path(bare):
    bare.put(".git/harness/id", "../../../../.ssh\n")
    assert ".." not in settled(bare.project).outside("")


def test_first_hooks_at_once_agree_on_the_id(bare):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: settled(bare.project).outside(""), range(4)))) == 1


def test_a_note_survives_a_clean(noted):
    noted.git("clean", "-ffdx")
    assert "Prices are cents" in notes(noted)
    assert "Prices are cents" in (noted.project / NOTES).read_text()


def test_the_first_hook_after_a_clean_tells_the_notes(shop):
    shop.harness("remember", "--kind", "failure", "Retries double the charge")
    shop.git("clean", "-fdx")
    assert "Retries double the charge" in Agent(shop).start()


def test_a_line_appended_without_access_to_the_shelf_survives(noted):
    with (noted.project / NOTES).open("a") as file:
        file.write('{"kind": "observation", "summary": "Refunds are cents too"}\n')
    noted.git("clean", "-fdx")
    assert "Refunds are cents too" in notes(noted)


def test_where_nothing_can_be_restored_the_copies_are_read(noted):
    noted.git("clean", "-fdx")
    noted.put(".harness/state", "a file, so that nothing can be written below it")
    assert "Prices are cents" in notes(noted)
    assert not (noted.project / NOTES).exists()


def test_a_file_deleted_by_hand_does_not_come_back(noted):
    os.unlink(noted.project / NOTES)
    settled(noted.project)
    noted.git("clean", "-fdx")
    settled(noted.project)
    assert not (noted.project / NOTES).exists()


def test_a_rewritten_store_comes_back_as_rewritten(noted):
    Project(str(noted.project)).rewrite(str(noted.project / NOTES), b"{}\n")
    noted.git("clean", "-fdx")
    settled(noted.project)
    assert (noted.project / NOTES).read_text() == "{}\n"


def test_a_local_install_keeps_its_notes_and_rules(bare):
    init_in_process(bare, "--local")
    bare.harness("remember", "--kind", "observation", "Prices are cents")
    bare.harness("rule", "add", "--command", "npm", "--because", "we use pnpm")
    bare.git("clean", "-fdx")
    assert "Prices are cents" in notes(bare)
    assert "we use pnpm" in bare.harness("rule", "list")


def test_a_purge_leaves_no_copy(noted):
    noted.harness("uninstall", "--purge", "--yes")
    assert noted.run("grep", "-r", "Prices are cents", noted.folder).stdout == ""


@pytest.mark.parametrize("name", [".bare", "shop.git"])
def test_a_note_outlives_the_worktree_of_a_bare_clone(shop, name):
    repository = shop.folder / "trees" / name
    one = repository.parent / "one"
    two = repository.parent / "two"
    shop.git("clone", "-q", "--bare", str(shop.project), str(repository))
    for tree in (one, two):
        shop.git("worktree", "add", "-q", str(tree), cwd=repository)
    shop.harness("remember", "--kind", "observation", "Prices are cents", cwd=one)
    shelf = Project(str(one)).git_folder
    shop.git("worktree", "remove", str(one), cwd=repository)
    assert "Prices are cents" in notes(shop, cwd=two)
    assert Project(str(two)).git_folder == shelf


def test_what_is_added_on_a_branch_from_before_init_reaches_the_installed_one(shop):
    shop.harness("rule", "add", "--command", "yarn", "--because", "it has no lock file")
    shop.harness("remember", "--kind", "decision", "Use one currency")
    shop.commit("Add a rule and a decision")
    shop.git("checkout", "-q", "-b", "old", "HEAD~2")
    shop.harness("rule", "add", "--command", "npm", "--because", "we use pnpm")
    shop.harness("remember", "--kind", "decision", "Prices are cents")
    assert "we use pnpm" in shop.harness("rule", "list")
    shop.git("checkout", "-q", "main")
    assert "we use pnpm" in shop.harness("rule", "list")
    assert "Prices are cents" in (shop.project / ".harness/memory/decisions.jsonl").read_text()


def test_a_root_in_other_letter_case_counts_only_where_it_is_the_same_folder(tmp_path, monkeypatch):
    for name in ("shop", "SHOP"):
        (tmp_path / name).mkdir()
    # As on a Mac: the folder has a second spelling, which `realpath` does not undo.
    (tmp_path / "Shop").symlink_to("shop")
    monkeypatch.setattr(os.path, "realpath", os.path.abspath)
    project = Project(str(tmp_path / "shop"))
    assert project.relative(f"{tmp_path}/Shop/gen/api.py") == "gen/api.py"
    assert project.relative(f"{tmp_path}/SHOP/gen/api.py") == f"{tmp_path}/SHOP/gen/api.py"
