import pytest

from harness.hosts import comments


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("// Adds.\nfunc add() {", "// Adds tax.\n//\nfunc add() {", True),
        ("# Adds.\nx = 1", "# Adds tax.\nx = 2", False),
        ("x = 1", "# x = 1", False),
        ("x = 1", "    x = 1", False),
        ("#include <a.h>", "#include <b.h>", False),
    ],
)
def test_a_replacement_changes_only_comments_if_its_code_stays(old, new, expected):
    assert comments.are_all_that_changed(old, new) is expected


@pytest.mark.parametrize(("diff", "expected"), [("@@\n x\n-# a\n+# b", True), ("@@\n-x\n+# x", False), ("", False)])
def test_a_diff_changes_only_comments_if_no_line_of_code_is_marked(diff, expected):
    assert comments.are_all_in_diff(diff) is expected
