import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base import globs
from tests.base.growth import LINEAR, growth


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("src/gen/**", "src/gen/a/b.py", "src/generous.py"),
        ("src/gen", "src/gen/a.py", "src/gen2/a.py"),
        ("*.lock", "a/b.lock", "a/lock"),
        ("*.lock", "b.lock", "/elsewhere/b.lock"),
        ("./*.py", "a.py", "src/a.py"),
        ("src/*.py", "src/a.py", "src/b/a.py"),
        ("**/m?/*.ts", "m1/a.ts", "m12/a.ts"),
        ("app/[id]/*.ts", "app/[id]/a.ts", "app/x/a.ts"),
    ],
)
def test_a_pattern_tells_inside_from_outside(pattern, inside, outside):
    assert globs.matches(pattern, inside)
    assert not globs.matches(pattern, outside)


@pytest.mark.parametrize(("folder", "pattern"), [("", "a.py"), ("src", "src/gen/**"), ("src", "*/gen")])
def test_a_folder_above_what_a_pattern_names_may_hold_it(folder, pattern):
    assert globs.met([pattern], [], [folder], ignore_case=False)


@pytest.mark.parametrize(("folder", "pattern"), [("lib", "src/a"), ("src", "**/a"), ("src", "src"), ("/src", "src/a")])
def test_other_folders_do_not_hold_it(folder, pattern):
    assert not globs.met([pattern], [], [folder], ignore_case=False)


AS_REGEX = {"**": "([^/]+/)*", "*": "[^/]+/", "a": "a/", "b*": "b[^/]*/", "?": "[^/]/"}


@given(
    st.lists(st.sampled_from(list(AS_REGEX)), min_size=2, max_size=6),
    st.lists(st.sampled_from(["a", "b", "bc"]), min_size=1, max_size=6),
)
def test_a_glob_agrees_with_its_regular_expression(parts, names):
    path = "/".join(names)
    expected = re.match("".join(AS_REGEX[part] for part in parts), path + "/") is not None
    assert globs.matches("/".join(parts), path) == expected


@given(st.text("ab*?[]!-/.\\"))
def test_any_pattern_covers_the_path_that_it_spells(rest):
    path = f"a{rest}a"
    assert globs.matches(path, path + "/file")


@given(st.text("ab*?[]!-/.\\"), st.text("ab/"))
def test_no_pattern_matches_a_path_that_lacks_its_last_name(pattern, path):
    assert not globs.matches(f"{pattern}/z", path)


def test_several_double_stars_take_time_linear_in_the_path():
    pattern = "**/a/" * 8 + "z"
    assert growth(lambda path: globs.matches(pattern, path), lambda depth: "a/" * depth + "b", 60) < LINEAR
