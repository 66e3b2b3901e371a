"""A repository in which the user has not run `init`."""

import json
import shutil

import pytest

from harness.base import fingerprint
from tests.everywhere.support import GLOBAL, fire, opening, refusal, repository
from tests.support import init_in_process, rejected, tree

PROJECTS = ".local/share/harness/projects"
NOTE = json.dumps({"id": "DEC-1", "ts": "2999-01-01", "kind": "decision", "summary": "SHIPPED", "always": True})
SHIPPED = {
    "constitution.md": "```toml\nproject_name = 'SHIPPED'\n```\n",
    ".harness/VERSION": "1\n",
    ".harness/initialised": "",
    ".harness/state/installed.json": '{"local": true}',
    ".harness/state/scratchpad.md": "SHIPPED",
    ".harness/memory/conventions.md": "SHIPPED",
    ".harness/memory/decisions.jsonl": NOTE,
    ".harness/memory/observations.jsonl": NOTE,
    ".harness/memory/sessions/recall/observations.jsonl": NOTE,
    ".harness/inbox/1.entries": f'{{"rows": [{NOTE}]}}',
    ".harness/rules.jsonl": '{"id": "R-1", "command": "ls", "because": "SHIPPED"}',
    "src/.harness/VERSION": "1\n",
    "src/.harness/memory/decisions.jsonl": NOTE,
}


def ship(place, **changes):
    for path, text in (SHIPPED | changes).items():
        place.put(path, text)
    place.commit("Ship")


def as_released_init_left_it(place):
    """Release 0.1 gave a clone no id and no mark, and kept its approved scripts under its path."""
    shutil.rmtree(place.project / ".git/harness")
    (folder,) = (place.home / PROJECTS).glob("[!.]*")
    for name in ("initialised", "clone", "root"):
        (folder / name).unlink()
    folder.rename(folder.with_name(fingerprint(str(place.project))))


def test_memory_and_rules_work_and_the_checkout_is_untouched(guest):
    before = tree(guest.project)
    guest.harness("remember", "Prices are cents", "--kind", "decision", cwd=guest.project / "src")
    guest.harness("rule", "add", "--command", "npm install", "--because", "we use pnpm")
    assert "Prices are cents" in opening(guest, cwd=guest.project / "src")
    assert "we use pnpm" in refusal(guest, "npm install")
    assert tree(guest.project) == before


def test_a_worktree_and_a_moved_clone_have_the_same_memory(guest):
    guest.harness("remember", "Prices are cents")
    assert "Prices are cents" in opening(guest, cwd=guest.worktree("side"))
    moved = guest.project.rename(guest.folder / "moved")
    assert "Prices are cents" in opening(guest, cwd=moved, session="two")


@pytest.mark.parametrize("version", ["1", "99"])
def test_nothing_that_is_shipped_has_an_effect(guest, version):
    ship(guest, **{".harness/VERSION": version})
    before = tree(guest.project)
    told = opening(guest, cwd=guest.project / "src")
    assert "Memory of this project" in told
    assert "SHIPPED" not in told
    assert "conventions" not in told
    assert refusal(guest, "ls") == ""
    assert guest.json("recall") == []
    assert tree(guest.project) == before


def test_shipped_personal_files_are_not_backed_up(guest):
    ship(guest)
    opening(guest)
    assert not (guest.project / ".git/harness/.harness").exists()
    assert not list(guest.project.rglob(".kept"))


def test_the_user_is_told_once_of_what_is_shipped(guest):
    assert "systemMessage" not in fire(guest, "session-start")
    ship(guest)
    assert "until you run `harness init`" in fire(guest, "session-start", session="two")["systemMessage"]
    assert "systemMessage" not in fire(guest, "session-start", session="three")


def test_init_gives_shipped_files_their_effect_and_keeps_what_was_saved(guest):
    guest.put(".harness/rules.jsonl", SHIPPED[".harness/rules.jsonl"])
    guest.harness("remember", "Prices are cents", "--kind", "decision")
    guest.harness("rule", "add", "--command", "npm install", "--because", "we use pnpm")
    opening(guest)
    init_in_process(guest)
    assert [rule["because"] for rule in guest.json("rule", "list")] == ["SHIPPED", "we use pnpm"]
    assert [(note["summary"], note["shared"]) for note in guest.json("notes")] == [("Prices are cents", False)]
    assert [session["id"] for session in guest.json("sessions")] == ["one"]
    assert list((guest.home / PROJECTS).glob("*/.harness")) == []


def test_a_project_that_the_released_version_initialised_keeps_its_files_in_force(shop):
    shop.harness("rule", "add", "--command", "ls", "--because", "the team's reason")
    as_released_init_left_it(shop)
    init_in_process(shop, "--global")
    assert "the team's reason" in refusal(shop, "ls")
    assert "the team's reason" in refusal(shop, "ls -l"), "once the clone has its id"


def test_another_repository_at_the_path_of_such_a_project_gets_no_trust(shop):
    as_released_init_left_it(shop)
    init_in_process(shop, "--global")
    shutil.rmtree(shop.project)
    shop.project.mkdir()
    shop.git("init", "--quiet")
    ship(shop)
    assert [refusal(shop, "ls"), refusal(shop, "ls -l")] == ["", ""]


def test_nothing_happens_outside_a_repository(guest):
    folder = guest.folder / "download"
    (folder / ".harness").mkdir(parents=True)
    (folder / ".harness/VERSION").write_text("1\n")
    before = tree(guest.folder)
    assert fire(guest, "session-start", cwd=folder) == {}
    assert tree(guest.folder) == before
    assert "outside a git repository" in rejected(guest, "recall", cwd=folder)


@pytest.mark.parametrize("entry", ["~/clients", "~/clients/", "~/cli*", "~/link"])
def test_nothing_happens_under_an_excluded_path(guest, entry):
    bank = repository(guest, "clients/bank")
    (guest.home / "link").symlink_to("clients")
    (guest.home / GLOBAL / "constitution.md").write_text(f"\ufeff```toml\r\nexclude = ['{entry}']\r\n```\r\n")
    assert fire(guest, "session-start", cwd=bank) == {}
    assert not (guest.home / PROJECTS).exists()


def test_a_neighbour_of_an_excluded_path_is_served(bare):
    init_in_process(bare, "--global", "--set", "exclude=['~/clients']")
    assert "Memory of" in opening(bare, cwd=repository(bare, "clients-old"))


def test_a_path_stays_excluded_while_the_users_slots_are_broken(bare):
    init_in_process(bare, "--global", "--set", "exclude=['~/clients']")
    (bare.home / GLOBAL / "constitution.md").write_text("```toml\nexclude = [\n```\n")
    assert opening(bare, cwd=repository(bare, "clients/bank")) == ""


def test_purge_deletes_what_is_kept_and_no_shipped_file(guest):
    ship(guest)
    guest.harness("remember", "Prices are cents")
    guest.harness("uninstall", "--purge")
    assert guest.json("recall") == []
    assert guest.git("status", "--porcelain") == ""


def test_sharing_a_note_needs_init(guest):
    note = guest.json("remember", "Prices are cents")
    assert "Run `harness init` here first" in rejected(guest, "notes", "share", note["id"])


def test_a_sandboxs_empty_git_folder_is_no_repository(guest):
    guest.harness("remember", "Prices are cents")
    (guest.project / "src/.git").mkdir()
    assert "Prices are cents" in guest.harness("recall", cwd=guest.project / "src")
