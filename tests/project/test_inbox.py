import pytest

from harness.project import inbox

PARCEL = {"session": "one", "ts": "2026-03-01T10:00:00.000Z"}


def refused_write():
    raise PermissionError


def test_a_write_that_a_worktree_cannot_make_waits_as_a_parcel(worktree):
    inbox.write_or_leave(worktree, refused_write, "snapshot", PARCEL)
    assert [parcel for _, parcel in inbox.pending(worktree)] == [PARCEL]


def test_in_the_main_checkout_a_failed_write_is_an_error(project):
    with pytest.raises(PermissionError):
        inbox.write_or_leave(project, refused_write, "snapshot", PARCEL)


def test_parcels_of_one_kind_come_oldest_first(project):
    inbox.leave(project, "entries", {"rows": [{"id": "first"}]})
    inbox.leave(project, "snapshot", PARCEL)
    inbox.leave(project, "entries", {"rows": [{"id": "second"}]})
    assert [parcel["rows"][0]["id"] for _, parcel in inbox.pending(project, ".entries")] == ["first", "second"]
