import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.shell.line import commands_of, without_contents
from tests.base.growth import LINEAR, growth

words = st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), max_size=4)
WRAPS = [
    lambda line: f"sh -c {shlex.quote(line)}",
    lambda line: f"A=1 env B=2 /bin/bash -o pipefail -lc {shlex.quote(line)}",
    lambda line: f"sudo -u me timeout -k 1 5 sh -c {shlex.quote(line)}",
    lambda line: f"env -S {shlex.quote(line)}",
    lambda line: f"(true; {line}\n)",
    lambda line: f'echo "$(true && {line}\n)"',
    lambda line: f"if true; then {line}\nfi # it's done",
    lambda line: f"cat <<'EOF' | wc\ntool 'quoted\nEOF\n{line}",
]
PIECES = [*"'\"`$()<>|&;\\#\n {}a", "<<", "$(", "A=1 ", "env ", "sh -c ", "echo ", "word "]


def parse(line):
    return commands_of(line, "/")


@given(words, st.lists(st.sampled_from(WRAPS), max_size=4))
def test_a_command_is_found_under_any_wrapping(arguments, wraps):
    line = shlex.join(["tool", *arguments])
    for wrap in wraps:
        line = wrap(line)
    assert [command.words for command in parse(line) if command.program == "tool"] == [["tool", *arguments]]


@given(words)
def test_a_quoted_command_is_only_text(arguments):
    line = shlex.join(["echo", shlex.join(["tool", *arguments])])
    assert [command.program for command in parse(line)] == ["echo"]


def test_looking_a_program_up_does_not_run_it():
    assert [command.program for command in parse("command -v rm")] == ["command"]


def test_variables_reach_into_a_script():
    assert parse("A=1 B=1 sh -c 'B=2 tool'")[0].variables == {"A": "1", "B": "2"}


def test_a_change_of_folder_ends_with_its_subshell():
    commands = parse("cd a; (cd b; tool); tool; popd; tool")
    assert [command.folder for command in commands if command.program == "tool"] == ["/a/b", "/a", "/"]


def test_a_wrapper_behind_many_variables_is_still_seen():
    (command,) = parse("A=1 " * 500 + "sudo tool")
    assert command.words == ["tool"]
    assert command.wrapped[-1] == ["sudo", "tool"]


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("cat >a <<END\nprivate\nEND\nls", "cat >a <<END\n… END\nls"),
        ("sh -c 'cat >a <<END\nprivate\nEND'", "sh -c 'cat >a <<END …"),
        ("echo -n private >a", "echo -n … >a"),
        ("printf private | tee a", "printf … | tee a"),
        ("echo shown", "echo shown"),
    ],
)
def test_what_goes_into_a_file_is_left_out(line, kept):
    assert without_contents(line) == kept


def test_no_word_of_a_very_long_echo_is_kept():
    assert "private" not in without_contents("echo " + "private " * 1000 + ">a")


@pytest.mark.parametrize("prefix", ["A=1 ", "env ", "! "])
def test_many_prefixes_take_linear_time(prefix):
    assert growth(parse, lambda count: prefix * count + "tool", 600) < LINEAR


def test_a_long_echo_takes_linear_time():
    assert growth(without_contents, lambda count: "echo " + "word " * count + ">a", 2000) < LINEAR


def test_nested_evals_do_not_multiply_without_bound():
    assert len(parse("eval $(" * 20 + "tool" + ")" * 20)) < 2000


def test_a_script_after_nested_evals_is_still_opened():
    commands = parse("eval $(" * 20 + ")" * 20 + "; sh -c tool")
    assert "tool" in [command.program for command in commands]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5))
def test_any_repeated_text_takes_linear_time(pieces):
    assert growth(parse, lambda count: "".join(pieces) * count, 60) < LINEAR
