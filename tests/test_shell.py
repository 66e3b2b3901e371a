import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base import globs
from harness.shell.line import commands_of
from harness.shell.steps import shell_step

words = st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), max_size=4)
WRAPS = [
    lambda line: f"sh -c {shlex.quote(line)}",
    lambda line: f"A=1 env B=2 /bin/bash -o pipefail -lc {shlex.quote(line)}",
    lambda line: f"(true; {line}\n)",
    lambda line: f'echo "$(true && {line}\n)"',
    lambda line: f"if true; then {line}\nfi # it's done",
    lambda line: f"cat <<'EOF' | wc\ntool 'quoted\nEOF\n{line}",
]


@given(words, st.lists(st.sampled_from(WRAPS), max_size=4))
def test_a_command_is_found_under_any_wrapping(arguments, wraps):
    line = shlex.join(["tool", *arguments])
    for wrap in wraps:
        line = wrap(line)
    assert [each.words for each in commands_of(line, "/") if each.program == "tool"] == [["tool", *arguments]]


@given(words)
def test_a_quoted_command_is_only_text(arguments):
    line = shlex.join(["echo", shlex.join(["tool", *arguments])])
    assert [command.program for command in commands_of(line, "/")] == ["echo"]


@given(
    st.lists(st.sampled_from([*"'\"`$()<>|&;\\#\n {}=", "<<", "cd", "sh", "-c", "git", "env", "uv", "run", "sed", "a"]))
)
def test_a_line_that_does_not_parse_still_gives_a_step(pieces):
    assert shell_step("".join(pieces), "/p")["kind"] == shell_step(" ".join(pieces), "/p")["kind"] == "call"


@pytest.mark.parametrize(
    ("line", "acts", "edits"),
    [
        ("ls -R; tree; find . -type f", ["list"] * 3, []),
        ("find . -name '*.py'; rg x; ls -R | grep x", ["search"] * 3, []),
        ("pytest -q 2>&1 > /tmp/out | grep x", ["check"], []),
        (
            "(cd a && sed -i s/x/y/ b.py); echo x >> c.py; npm run test",
            ["change", "change", "check"],
            ["/p/a/b.py", "/p/c.py"],
        ),
        ("git status; cargo --help; harness recall x", ["status", "help", "memory"], []),
    ],
)
def test_what_a_line_does(line, acts, edits):
    step = shell_step(line, "/p")
    assert (step["acts"], step.get("edits", [])) == (acts, edits)


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("src/gen/**", "src/gen/a/b.py", "src/generous.py"),
        ("src/gen", "src/gen/a.py", "src/gen2/a.py"),
        ("*.lock", "a/b.lock", "a/lock"),
        ("./*.py", "a.py", "src/a.py"),
        ("src/*.py", "src/a.py", "src/b/a.py"),
        ("**/m?/*.ts", "m1/a.ts", "m12/a.ts"),
        ("app/[id]/*.ts", "app/[id]/a.ts", "app/x/a.ts"),
    ],
)
def test_globs(pattern, inside, outside):
    assert globs.matches(pattern, inside) and not globs.matches(pattern, outside)
