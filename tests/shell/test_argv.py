import pytest

from harness.shell import argv
from harness.shell.argv import commit_options


@pytest.mark.parametrize("path", ["~/a", "$HOME/a", "${HOME}/a"])
def test_the_home_folder_is_filled_in(tmp_path, path):
    assert argv.resolve("/p", path) == f"{tmp_path}/a"


@pytest.mark.parametrize("path", ["$PWD/a", "$(pwd)/a", "b/../a"])
def test_a_path_starts_from_the_working_folder(path):
    assert argv.resolve("/p", path) == "/p/a"


def test_flags_are_split_and_end_at_two_dashes():
    assert argv.flags(["rm", "-rf", "--color=no", "-5", "--", "-x"]) == {"-r", "-f", "--color", "-5"}


def test_the_options_of_git_end_at_its_subcommand():
    assert argv.split_git(["git", "-C", "lib", "log", "-p"]) == (["-C", "lib"], ["log", "-p"])


@pytest.mark.parametrize("runner", ["uv run --with x ", "npx -y ", "python3 -m ", "poetry run python -m ", "bin/"])
def test_a_tool_is_found_behind_its_runner(runner):
    assert argv.behind_runner(f"{runner}tool -q".split()) == ["tool", "-q"]


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (["-am", "-n"], [("-a", ""), ("-m", "-n")]),
        (["-mFix"], [("-m", "Fix")]),
        (["-S", "-n"], [("-S", ""), ("-n", "")]),
        (["--message", "-n"], [("--message", "-n")]),
        (["--message=Fix", "--", "-n"], [("--message", "Fix")]),
    ],
)
def test_commit_options_are_read_as_git_reads_them(arguments, options):
    assert commit_options(arguments) == options
