import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.shell.steps import shell_step

PIECES = [*"'\"`$()<>|&;\\#\n {}=", "<<", "cd", "sh", "-c", "git", "env", "-S", "uv", "run", "sed", "echo", "mv", "a"]


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["", " "]))
def test_a_line_that_does_not_parse_still_gives_a_step(pieces, separator):
    assert shell_step(separator.join(pieces), "/p")["kind"] == "call"


@pytest.mark.parametrize(
    ("line", "acts"),
    [
        ("ls -R; tree; find . -type f", ["list", "list", "list"]),
        ("find . -name '*.py'; rg x; ls -R | grep x", ["search", "search", "search"]),
        ("pytest -q 2>&1 > /tmp/out | grep x", ["check"]),
        ("sed -i s/x/y/ b.py; echo x >> c.py; npm run test", ["change", "change", "check"]),
        ("git status; cargo --help; harness recall x", ["status", "help", "memory"]),
    ],
)
def test_what_a_line_does(line, acts):
    assert shell_step(line, "/p")["acts"] == acts


def test_each_edit_is_in_the_folder_of_its_command():
    assert shell_step("(cd a && sed -i s/x/y/ b.py); echo x >> c.py", "/p")["edits"] == ["/p/a/b.py", "/p/c.py"]
