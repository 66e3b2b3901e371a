import pytest

from tests.install.places import type_answers
from tests.support import rejected, tree


def test_a_second_run_changes_no_byte(shop):
    before = tree(shop.folder)
    assert "No file needed a change." in shop.harness("init", "--yes", cwd=shop.project / "src")
    assert tree(shop.folder) == before


def test_a_teammates_init_changes_no_tracked_file(shop):
    clone = shop.folder / "clone"
    shop.git("clone", "--quiet", str(shop.project), str(clone))
    shop.harness("init", "--yes", cwd=clone)
    assert shop.git("status", "--porcelain", cwd=clone) == ""
    assert (clone / ".claude/settings.local.json").exists()


def test_dry_run_prints_the_diff_and_writes_nothing(bare):
    before = tree(bare.folder)
    diff = bare.harness("init", "--dry-run")
    assert "+++ .codex/hooks.json" in diff
    assert '+project_name = "seed shop"' in diff
    assert tree(bare.folder) == before


def test_a_newer_format_is_refused(shop):
    shop.put(".harness/VERSION", "2\n")
    assert "Upgrade" in rejected(shop, "remember", "x")


def test_the_trust_steps_are_told(bare):
    output = bare.harness("init", "--yes")
    assert "trust dialog" in output
    assert "Hooks need review" in output


def test_no_committed_file_names_this_machine(shop):
    assert shop.run("git", "grep", "-F", str(shop.folder)).returncode == 1


def test_personal_settings_are_not_committed(shop):
    assert "settings.local.json" not in shop.git("ls-files")


def test_the_home_folder_is_refused(bare):
    assert "This is your home folder" in rejected(bare, "init", str(bare.home))


@pytest.mark.parametrize(("answer", "chosen"), [("claude", ["claude"]), ("all", ["claude", "codex"])])
def test_the_answers_become_slots_and_no_server_is_preselected(bare, answer, chosen):
    type_answers(bare, f"Corner Shop\n{answer}\n\n", "init")
    slots = bare.json("slots")
    assert slots["project_name"] == "Corner Shop"
    assert slots["hosts"] == chosen
    assert slots["mcp_servers"] == []


def test_a_folder_under_a_home_of_dotfiles_is_a_project_of_its_own(bare):
    bare.git("init", "--quiet", cwd=bare.home)
    taxes = bare.home / "taxes"
    (taxes / "2026").mkdir(parents=True)
    bare.harness("init", cwd=taxes)
    bare.harness("init", cwd=taxes / "2026")
    assert list(bare.home.glob("**/constitution.md")) == [taxes / "constitution.md"]
