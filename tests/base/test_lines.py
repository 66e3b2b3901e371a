import io

from hypothesis import given
from hypothesis import strategies as st

from harness.base import jsonl

lengths = st.lists(st.sampled_from([0, 1, 2, 65_535, 65_536, 140_000]), max_size=5)


@given(lengths)
def test_reading_backwards_gives_the_same_lines_in_reverse(sizes):
    rows = [(b"abc" * size)[:size] for size in sizes]
    file = io.BytesIO(b"\n".join(rows))
    assert [line for line, _ in jsonl.lines_backwards(file, 0)] == [row for row in reversed(rows) if row]


def test_reading_forwards_resumes_at_an_offset():
    assert list(jsonl.lines_forwards(io.BytesIO(b"a\nbb\nc"), 2)) == [(b"bb\n", 5), (b"c", 6)]


def test_reading_backwards_stops_at_the_floor():
    assert list(jsonl.lines_backwards(io.BytesIO(b"a\nbb\nc\n"), 2)) == [(b"c", 6), (b"bb", 4)]


def test_an_overlong_line_comes_forwards_as_none():
    file = io.BytesIO(b"a\n" + b"x" * (jsonl.LONGEST_LINE + 5) + b"\nb\n")
    assert [line for line, _ in jsonl.lines_forwards(file, 0)] == [b"a\n", None, b"b\n"]


def test_an_overlong_line_is_left_out_backwards():
    file = io.BytesIO(b"a\n" + b"x" * (jsonl.LONGEST_LINE + 5) + b"\nb\n")
    assert [line for line, _ in jsonl.lines_backwards(file, 0)] == [b"b", b"a"]
