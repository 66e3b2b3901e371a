"""Each real formatter, chosen and run as the project would."""

import os
import shutil

import pytest

from harness.guard import formatters
from harness.project import Project
from tests.guard.conftest import provide
from tests.support import Agent, init_in_process, need

PYTHON = "x = 'a'\n"
BY_BLACK = 'x = "a"\n'
RUFF_KEEPS_QUOTES = '[tool.ruff.format]\nquote-style = "single"\n'
SCRIPT = "if (a) {b()}\n"
BY_PRETTIER = "if (a) {\n  b();\n}\n"
BY_BIOME = "if (a) {\n\tb();\n}\n"
BOTH = '{"devDependencies": {"prettier": "3", "@biomejs/biome": "2"}}'


@pytest.fixture
def formatted(tooled, monkeypatch):
    def text_after_formatting(name, text):
        path = tooled.put(name, text)
        monkeypatch.setenv("PATH", tooled.variables["PATH"])
        assert formatters.format_file(Project(str(tooled.project)), path) == ""
        return path.read_text()

    return text_after_formatting


@pytest.mark.parametrize(
    ("settings", "name", "result"),
    [
        ("extend-exclude = 'generated'", "src/generated/a.py", PYTHON),
        ("extend-exclude = '''\n(\n  ^/src/a\\.py  # by hand\n)\n'''", "src/a.py", PYTHON),
        ("exclude = '/old/$'", "old/deep/a.py", PYTHON),
        ("force-exclude = '_pb2'", "a_pb2.py", PYTHON),
        ("", "build/a.py", PYTHON),
        ("extend-exclude = 'generated'", "src/a.py", BY_BLACK),
    ],
)
def test_black_takes_only_what_its_settings_let_it(tooled, formatted, settings, name, result):
    tooled.put("pyproject.toml", f"[tool.black]\n{settings}\n")
    assert formatted(name, PYTHON) == result


@pytest.mark.parametrize(
    "mention", ["# we left black\n", '[tool.isort]\nprofile = "black"\n', '[project]\ndescription = "black"\n']
)
def test_the_word_black_does_not_choose_it(tmp_path, mention):
    (tmp_path / "pyproject.toml").write_text(mention + "[tool.ruff]\n")
    assert formatters.choice(".py", [tmp_path]) == ("ruff", tmp_path)


@pytest.mark.parametrize(
    "listing", ['[dependency-groups]\ndev = ["Black[d]>=24"]\n', '[tool.poetry.group.dev.dependencies]\nblack = "*"\n']
)
def test_black_as_a_dependency_formats_where_ruff_only_lints(tmp_path, listing):
    (tmp_path / "pyproject.toml").write_text(listing + "[tool.ruff.lint]\n")
    assert formatters.choice(".py", [tmp_path]) == ("black", tmp_path)


def test_each_python_package_has_its_own_formatter(tooled, formatted):
    tooled.put("pyproject.toml", "[tool.black]\n")
    tooled.put("lib/pyproject.toml", RUFF_KEEPS_QUOTES)
    assert formatted("lib/a.py", 'x="a"\n') == PYTHON


def test_ruff_leaves_what_it_excludes(tooled, formatted):
    tooled.put("ruff.toml", 'extend-exclude = ["generated"]\n')
    assert formatted("generated/a.py", "x=1\n") == "x=1\n"


@pytest.mark.parametrize(
    ("name", "result"), [("web/[id].ts", BY_PRETTIER), ("web/own/a.ts", SCRIPT), ("web/shared/a.ts", SCRIPT)]
)
def test_a_packages_own_prettier_runs_with_every_ignore_file(bare, monkeypatch, name, result):
    need("prettier")
    bare.put("web/package.json", '{"devDependencies": {"prettier": "3"}}')
    bare.put("web/.prettierignore", "own\n")
    bare.put(".prettierignore", "web/shared\n")
    own_tools = bare.put("web/node_modules/.bin/.keep", "").parent
    (own_tools / "prettier").symlink_to(os.path.realpath(shutil.which("prettier")))
    monkeypatch.setenv("PATH", bare.variables["PATH"])
    path = bare.put(name, SCRIPT)
    assert formatters.format_file(Project(str(bare.project)), path) == ""
    assert path.read_text() == result


@pytest.mark.parametrize(
    ("config", "result"),
    [
        ("{}", BY_BIOME),
        ('{"css": {"formatter": {"enabled": false}}}', BY_BIOME),
        ('{"formatter": {"enabled": false}}', BY_PRETTIER),
        ('{"files": {"includes": ["**", "!src"]}}', SCRIPT),
    ],
)
def test_biomes_config_wins_over_a_listed_prettier_if_it_formats(tooled, formatted, config, result):
    provide(tooled, "biome", "prettier")
    tooled.put("package.json", BOTH)
    tooled.put("biome.json", config)
    assert formatted("src/a.ts", SCRIPT) == result


@pytest.mark.parametrize(
    ("edition", "text", "result"),
    [
        ("", "fn  async() {}\n", "fn async() {}\n"),
        ('edition = "2021"', "async  fn a() {}\n", "async fn a() {}\n"),
        ("edition.workspace = true", "async  fn a() {}\n", "async fn a() {}\n"),
    ],
)
def test_rustfmt_goes_by_the_crates_edition(tooled, formatted, edition, text, result):
    provide(tooled, "rustfmt")
    tooled.put("Cargo.toml", '[workspace.package]\nedition = "2021"\n')
    tooled.put("crab/Cargo.toml", f'[package]\nname = "crab"\n{edition}\n')
    assert formatted("crab/src/lib.rs", text) == result


def test_rustfmt_reads_the_crates_settings_and_leaves_its_modules(tooled, formatted):
    provide(tooled, "rustfmt")
    tooled.put("crab/Cargo.toml", '[package]\nname = "crab"\n')
    tooled.put("crab/rustfmt.toml", "hard_tabs = true\n")
    module = tooled.put("crab/src/b.rs", "fn  b() {}\n")
    assert formatted("crab/src/lib.rs", "mod b;\nfn a() { a(); }\n") == "mod b;\nfn a() {\n\ta();\n}\n"
    assert module.read_text() == "fn  b() {}\n"


def test_the_user_hears_once_of_a_formatter_that_this_machine_lacks(bare):
    bare.put("pyproject.toml", "[tool.black]\n")
    init_in_process(bare, "--set", "format_on_edit=true")
    agent = Agent(bare)
    assert "black is not installed" in agent.fire("post-tool-use", **agent.edit_call("src/cart.py"))["systemMessage"]
    assert agent.fire("post-tool-use", **agent.edit_call("src/cart.py")) == {}
