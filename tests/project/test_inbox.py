from pathlib import Path

import pytest

from harness.project import git, inbox
from harness.session.upkeep import take_in_inbox

PARCEL = {"session": "one", "ts": "2026-03-01T10:00:00.000Z"}


def refused_write():
    raise PermissionError


def test_a_write_that_a_worktree_cannot_make_waits_as_a_parcel(worktree):
    inbox.write_or_leave(worktree, refused_write, "log", PARCEL)
    assert [parcel for _, parcel in inbox.pending(worktree)] == [PARCEL]


def test_in_the_main_checkout_a_failed_write_is_an_error(project):
    with pytest.raises(PermissionError):
        inbox.write_or_leave(project, refused_write, "log", PARCEL)


def test_in_the_main_checkout_a_write_to_the_record_waits_too(project):
    inbox.write_or_leave(project, refused_write, "snapshot", PARCEL)
    assert [parcel for _, parcel in inbox.pending(project)] == [PARCEL]


def test_parcels_of_one_kind_come_oldest_first(project):
    inbox.leave(project, "entries", {"rows": [{"id": "first"}]})
    inbox.leave(project, "snapshot", PARCEL)
    inbox.leave(project, "entries", {"rows": [{"id": "second"}]})
    assert [parcel["rows"][0]["id"] for _, parcel in inbox.pending(project, ".entries")] == ["first", "second"]


@pytest.fixture
def subfolder(project):
    """A folder in which a session has started."""
    folder = Path(project.root, "app")
    folder.mkdir()
    inbox.expect_from(project, str(folder))
    return folder


def test_a_write_that_fails_waits_in_the_subfolder_where_a_session_started(project, subfolder):
    inbox.write_or_leave(project, refused_write, "log", PARCEL)
    assert [Path(path).parent.parent for path, _ in inbox.pending(project)] == [subfolder]


def test_git_does_not_see_the_inbox_of_a_subfolder(project, subfolder):
    inbox.write_or_leave(project, refused_write, "log", PARCEL)
    assert git.paths(str(subfolder), "ls-files", "--others", "--exclude-standard") == []


def test_a_second_session_in_a_subfolder_shares_its_inbox(project, subfolder):
    inbox.expect_from(project, str(subfolder))
    assert len(project.inboxes) == 2


def test_a_subfolder_that_has_gone_is_not_made_again(project, subfolder):
    subfolder.rmdir()
    with pytest.raises(PermissionError):
        inbox.write_or_leave(project, refused_write, "log", PARCEL)


def test_an_inbox_that_is_a_link_is_not_emptied(project, subfolder, tmp_path):
    letter = tmp_path / "letters/one.txt"
    letter.parent.mkdir()
    letter.write_text("Mine")
    Path(project.inboxes[1]).symlink_to(letter.parent)
    take_in_inbox(project)
    assert letter.exists()


def test_a_team_line_that_two_hooks_take_in_is_added_once(project, subfolder):
    for _ in range(2):
        inbox.write_or_leave(project, refused_write, "team", {"file": "decisions", "lines": '{"id": "one"}\n'})
    take_in_inbox(project)
    assert Path(project.committed("memory/decisions.jsonl")).read_text() == '{"id": "one"}\n'
