import pytest

from harness.base import HarnessError, files, jsonl
from harness.base.locks import locked


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


def test_a_missing_file_reads_as_empty(path):
    assert files.read_text(str(path)) == ""


@pytest.mark.parametrize("content", [b"{", b"[]", b"\xff", pytest.param(b"[" * 100_000, id="deep")])
def test_corrupt_json_reads_as_empty(path, content):
    path.write_bytes(content)
    assert files.read_json(str(path)) == {}


def test_half_a_surrogate_pair_is_stored_and_read_back(path):
    files.write_json(str(path), {"text": "验 \ud83d"})
    assert files.read_json(str(path)) == {"text": "验 \ud83d"}


def test_names_are_sorted_and_not_hidden(tmp_path):
    for name in ("b", ".hidden", "a"):
        (tmp_path / name).touch()
    assert files.names(str(tmp_path)) == ["a", "b"]


def test_only_the_first_caller_creates_a_file(path):
    assert files.create(str(path), b"first")
    assert not files.create(str(path), b"second")
    assert path.read_bytes() == b"first"


@pytest.mark.parametrize("write", [files.create, files.replace, files.overwrite, files.append])
def test_a_new_file_is_private(path, write):
    write(str(path), b"x\n")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("write", [files.create, files.replace, files.overwrite, files.append])
def test_nothing_is_written_through_a_linked_folder(tmp_path, write):
    (tmp_path / "outside").mkdir()
    (tmp_path / ".harness").symlink_to("outside")
    with pytest.raises(HarnessError, match="is a symlink"):
        write(f"{tmp_path}/.harness/file", b"x\n")
    assert list((tmp_path / "outside").iterdir()) == []


def test_a_new_personal_folder_hides_itself_from_git(tmp_path):
    files.prepare(f"{tmp_path}/.harness/state/cache/file")
    assert list(tmp_path.rglob(".gitignore")) == [tmp_path / ".harness/state/.gitignore"]


def test_a_failed_replace_names_the_file_and_leaves_nothing(tmp_path, path):
    path.mkdir()
    with pytest.raises(IsADirectoryError) as failure:
        files.replace(str(path), b"x")
    assert failure.value.filename == str(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_shorter_record_leaves_no_tail(path):
    path.write_bytes(b"longer")
    files.overwrite(str(path), b"ab")
    assert path.read_bytes() == b"ab"


def test_a_row_after_a_torn_line_is_kept(path):
    path.write_bytes(b'{"torn')
    jsonl.append(str(path), [{"a": 1}], durable=True)
    assert jsonl.read(str(path)) == [{"a": 1}]


def test_rows_saved_on_windows_read_the_same(path):
    path.write_bytes(b'\xef\xbb\xbf{"a": 1}\r\n\r\n{"a": 2}\r\n')
    assert jsonl.read(str(path)) == [{"a": 1}, {"a": 2}]


def test_strict_reading_names_the_bad_line(path):
    path.write_text("{}\n\n[]\n")
    with pytest.raises(HarnessError, match="file:3: not a JSON object"):
        jsonl.read_strictly(str(path))


@pytest.mark.parametrize("row", [None, [], {}, {"key": True}])
@pytest.mark.parametrize(("read", "empty"), [(jsonl.text_at, ""), (jsonl.object_at, {}), (jsonl.number_at, None)])
def test_a_field_of_the_wrong_type_is_empty(row, read, empty):
    assert read(row, "key") == empty


def test_a_held_lock_refuses_a_second_taker(path):
    with locked(str(path)), pytest.raises(HarnessError, match="holds the lock"), locked(str(path), patience=0):
        pass


def test_a_symlinked_lock_leaves_its_target_whole(tmp_path):
    (tmp_path / "notes.txt").write_text("Mine")
    (tmp_path / "store.lock").symlink_to("notes.txt")
    with pytest.raises((OSError, HarnessError)), locked(str(tmp_path / "store.lock"), 0.05):
        pass
    assert (tmp_path / "notes.txt").read_text() == "Mine"
