import pytest
import tree_sitter
import tree_sitter_bash
from hypothesis import given
from hypothesis import strategies as st

from harness.shell import Parser

ORACLE = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
ARGUMENTS = ["x", "-f", "'a; b'", '"c | d"', "e\\;f", "$HOME", "'$(no)'", "g#h", '"i\\"; j"']
FORMS = [
    "{} && {}",
    "{} || {}",
    "{}; {}",
    "{}\n{}",
    "{} | {}",
    "( {} ) && {}",
    "{} # it's; no\n{}",
    'outer "$( {} )"; {}',
    "outer $( {} ) <( {} )",
    "outer > out 2>&1; {}; {}",
]
simple = st.tuples(st.sampled_from(["one", "two", "three"]), st.sampled_from(ARGUMENTS)).map(" ".join)
scripts = st.recursive(simple, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=8)


def programs_under(node):
    names = [node.text.decode()] if node.type == "command_name" else []
    for child in node.children:
        names += programs_under(child)
    return names


@given(scripts)
def test_the_parser_finds_the_programs_that_tree_sitter_finds(script):
    expected = programs_under(ORACLE.parse(script.encode()).root_node)
    assert sorted(command.program for command in Parser(script).commands) == sorted(expected)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a 'b c'\"d\"\\ e", ["a", "b cd e"]),
        ("a \\\n b # c", ["a", "b"]),
        ("a $'it\\'s'", ["a", "it's"]),
        ('a "\\$b \\n"', ["a", "$b \\n"]),
        ("a 2>&1 3", ["a", "3"]),
        ("a 'never closed", ["a", "never closed"]),
        ("a \"$(cat <<'EOF'\nFix it\nEOF\n)\"", ["a", "Fix it"]),
    ],
)
def test_words_come_without_their_quoting(line, words):
    assert [command.words for command in Parser(line).commands] == [words]


def test_devices_and_descriptors_are_no_written_files():
    (command,) = Parser("a >one 2>/dev/null >&2 &>>two <three").commands
    assert command.writes == ["one", "two"]
    assert command.reads == ["three"]


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("a <<END\n$(b)\nc\nEND\nd", ["a", "b", "d"]),
        ("a <<'END'\n$(b)\nEND\nd", ["a", "d"]),
        ("a <<-END\r\n\tb\r\n\tEND\r\nd", ["a", "d"]),
        ("a `b`", ["b", "a"]),
    ],
)
def test_only_substitutions_run_inside_other_text(line, programs):
    assert [command.program for command in Parser(line).commands] == programs


def test_only_a_single_bar_is_a_pipe():
    assert [command.piped for command in Parser("a | b || c").commands] == [True, False, False]


def test_nesting_of_any_depth_gives_an_answer():
    assert "inner" in [command.program for command in Parser("(" * 5000 + "inner").commands]
