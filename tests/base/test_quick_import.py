"""The short way to import runs what Python's own way would, whatever has become of the cache file."""

import importlib.util
import os
import py_compile
import shutil

import pytest

from harness.base import quick_import


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "shop" / "prices.py"
    path.parent.mkdir()
    path.write_text("def rate(): return 19\n")
    py_compile.compile(str(path), invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    return path


def imported(folder):
    spec = quick_import.spec_of("shop.prices", str(folder), quick_import.Loader)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def rewrite(source, text, seconds_later):
    written = source.stat().st_mtime + seconds_later
    source.write_text(text)
    os.utime(source, (written, written))


def test_a_current_cache_file_is_used(source):
    rewrite(source, "def rate(): return 20\n", seconds_later=0)
    assert imported(source.parent).rate() == 19


def test_a_later_source_is_compiled_again(source):
    rewrite(source, "def rate(): return 20\n", seconds_later=5)
    assert imported(source.parent).rate() == 20


def test_a_source_of_another_size_is_compiled_again(source):
    rewrite(source, "def rate(): return 7\n", seconds_later=0)
    assert imported(source.parent).rate() == 7


def test_it_needs_no_cache_file(source):
    shutil.rmtree(source.parent / "__pycache__")
    assert imported(source.parent).rate() == 19


def test_moved_code_names_its_new_file(source, tmp_path):
    moved = source.parent.rename(tmp_path / "moved")
    assert imported(moved).rate.__code__.co_filename == str(moved / "prices.py")


def test_a_package_knows_its_folder(source, tmp_path):
    source.with_name("__init__.py").touch()
    spec = quick_import.spec_of("shop", str(tmp_path), quick_import.Loader)
    assert spec.submodule_search_locations == [str(source.parent)]


def test_what_has_no_source_is_left_to_python(source):
    assert quick_import.spec_of("shop.taxes", str(source.parent), quick_import.Loader) is None
