import pytest

from harness.shell.line import Expansion, commands_of, edited_files
from harness.shell.steps import shell_step


def edits(line, folder="/p", look=False):
    commands = commands_of(line, str(folder))
    paths = Expansion(commands).paths if look else [path for command in commands for path in edited_files(command)]
    return [path.removeprefix(f"{folder}/") for path in paths]


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("sed -i s/x/y/ a b", ["a", "b"]),
        ("sed -i -e s/x/y/ a", ["a"]),
        ("cp a b", ["b"]),
        ("cp a b lib", ["lib/a", "lib/b"]),
        ("cp -t lib a", ["lib/a"]),
        ("cp --target-directory=lib a", ["lib/a"]),
        ("mv a lib/", ["lib/a", "a"]),
        ("git mv a b", ["b", "a"]),
        ("git rm a", ["a"]),
        ("git checkout main -- a", ["a"]),
        ("find lib -delete", ["lib"]),
        ("curl -o a example.com", ["a"]),
        ("dd if=a of=b", ["b"]),
        ("truncate -s 0 a", ["a"]),
        ("rm -- -a", ["-a"]),
        ("apply_patch <<END\n*** Update File: a\n*** Move to: b\nEND", ["a", "b"]),
    ],
)
def test_the_files_that_a_command_writes(line, paths):
    assert edits(line) == paths


@pytest.mark.parametrize(
    "line",
    ["sed s/x/y/ a", "git rm --cached a", "git checkout a", "find . -name x -delete", "curl -o - a", "tee /dev/null"],
)
def test_a_command_that_names_no_written_file(line):
    assert edits(line) == []


def test_the_disk_tells_that_a_target_is_a_folder(tmp_path):
    (tmp_path / "lib").mkdir()
    assert edits("cp a lib", tmp_path, look=True) == ["lib/a"]


def test_braces_and_globs_are_settled_by_the_disk(tmp_path):
    (tmp_path / "a.py").touch()
    assert edits("rm *.{py,js}", tmp_path, look=True) == ["a.py", "*.js"]


def test_braces_do_not_multiply_without_bound():
    choices = "{" + ",".join(map(str, range(100))) + "}"
    assert len(edits("rm " + choices * 3, look=True)) == 10_000


@pytest.mark.parametrize(
    "line",
    [
        "gsed -i s/a/b/ .env",
        "sed -I '' s/a/b/ .env",
        "sed -i .bak 's/a/b/' .env",
        "sed -E -i .orig -e s/a/b/ .env",
        "sed -e s/a/b/ -i .env",
    ],
)
def test_an_edit_by_a_macs_sed_names_the_file_alone(line):
    assert shell_step(line, "/p")["edits"] == ["/p/.env"]


@pytest.mark.parametrize("folder", ["/tmp", "/private/tmp", "/var/folders/a", "/private/var/folders/a", "/var/tmp"])
def test_a_write_to_a_scratch_folder_is_no_change_to_the_work(folder):
    assert shell_step(f"echo a > {folder}/a.py", "/p")["edits"] == []
