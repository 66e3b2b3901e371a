import pytest

from harness.install import stack


@pytest.mark.parametrize(
    ("manifest", "text", "name", "found"),
    [
        (
            "pyproject.toml",
            '[build-system]\nrequires = []\n[project]\r\nversion = "1"\r\nname = "py"\r\n',
            "py",
            "Python",
        ),
        ("package.json", '\ufeff{"name": "js"}', "js", "Node"),
        ("tsconfig.json", "{}", "shop", "TypeScript"),
        ("go.mod", "module example.com/x/gopher/v2\n", "gopher", "Go"),
        ("Cargo.toml", '[package]\nname = "crab"\n', "crab", "Rust"),
    ],
)
def test_name_and_stack_are_detected(tmp_path, manifest, text, name, found):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / manifest).write_text(text)
    assert stack.project_name(str(tmp_path / "shop")) == name
    assert [package.stack for package in stack.packages(str(tmp_path / "shop"))] == [found]


@pytest.mark.parametrize(
    ("manifest", "text", "command"),
    [
        ("pyproject.toml", "[tool.mypy]\nstrict = true\n[other]\nfiles = []\n", "mypy ."),
        ("pyproject.toml", "[tool.mypy]\r\nstrict = true\r\nfiles = []\r\n", "mypy"),
        ("requirements.txt", "pyright\nmypy-extensions\n", "pyright"),
        ("tsconfig.json", '{"references": []}', "tsc --build"),
        ("package.json", "{}", ""),
    ],
)
def test_the_type_checker_is_the_projects_own(tmp_path, manifest, text, command):
    (tmp_path / manifest).write_text(text)
    assert [package.typecheck for package in stack.packages(str(tmp_path))] == [command]


def test_dependencies_and_deep_folders_hold_no_packages(tmp_path):
    for folder in ("node_modules/x", "a/b/c", "a/b/c/d"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "package.json").write_text("{}")
    assert [package.folder for package in stack.packages(str(tmp_path))] == ["a/b/c"]
