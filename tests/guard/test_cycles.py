import shutil
from pathlib import Path

import pytest

from harness.base import HarnessError
from harness.guard import cycles
from harness.project import Project
from tests.git_settings import git_settings  # noqa: F401
from tests.guard.conftest import objection, provide
from tests.support import configure, need

LAYERS = 'dependency_flow=["src/shop/web", "src/shop/core"]'
UPWARD = "src/shop/core/cart.py imports src/shop/web/page.py, but src/shop/core is below src/shop/web"


def violations(place):
    place.git("add", "--all")
    return cycles.violations(Project(str(place.project)), ["src/shop/web", "src/shop/core"])[0]


@pytest.fixture
def layered(bare):
    bare.put("src/shop/web/page.py", "from shop.core import cart\n")
    bare.put("src/shop/core/cart.py", "")
    return bare


@pytest.mark.parametrize("packages", [[], ["src/shop", "src/shop/web", "src/shop/core"]], ids=["folders", "packages"])
def test_an_import_of_a_higher_layer_is_found_with_its_cycle(layered, packages):
    for folder in packages:
        layered.put(f"{folder}/__init__.py", "")
    layered.put("src/shop/core/cart.py", "from shop.web import page\n")
    upward, cycle = violations(layered)
    assert upward == f"{UPWARD} in dependency_flow"
    assert cycle.startswith("import cycle: ")


def test_an_import_for_the_type_checker_is_allowed(layered):
    source = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from shop.web import page\n"
    layered.put("src/shop/core/cart.py", source)
    assert violations(layered) == []


@pytest.mark.usefixtures("git_settings")
def test_the_gate_reads_what_is_staged_and_not_the_working_file(layered):
    configure(layered, LAYERS)
    layered.put("src/shop/core/cart.py", "from shop.web import page\n")
    layered.git("add", "--all")
    layered.put("src/shop/core/cart.py", "")
    assert UPWARD in objection(layered, "--no-edit")


@pytest.mark.usefixtures("git_settings")
def test_a_project_in_a_subfolder_is_read_from_its_own_root(layered):
    layered.put("src/shop/core/cart.py", "from shop.web import page\n")
    layered.git("add", "--all")
    found, _ = cycles.violations(Project(str(layered.project / "src")), ["shop/web", "shop/core"])
    assert found[0].startswith("shop/core/cart.py imports shop/web/page.py")


def test_a_cycle_that_is_there_already_starts_the_check_off(layered):
    layered.put("src/shop/web/a.py", "from . import b")
    layered.put("src/shop/web/b.py", "from . import a")
    assert "precommit-cycles.sh starts off: it already fails" in configure(layered, LAYERS)
    assert objection(layered) == ""


def test_a_layer_that_is_no_folder_is_named(bare):
    with pytest.raises(HarnessError, match="names src/shop/web, which is not a folder"):
        violations(bare)


def test_a_source_that_does_not_parse_is_named_and_the_rest_is_checked(layered):
    layered.put("src/shop/core/template.py", "from {{ name }} import x\n")
    layered.put("src/shop/core/old.py", "").write_bytes(b"# coding: latin-1\nimport shop.web.page  # \xe9\n")
    layered.git("add", "--all")
    [found], said = cycles.violations(Project(str(layered.project)), ["src/shop/web", "src/shop/core"])
    assert found.startswith("src/shop/core/old.py imports src/shop/web/page.py")
    assert said == ["src/shop/core/template.py does not parse, so its imports are not checked."]


def test_a_machine_without_a_reader_of_imports_switches_nothing_off(bare):
    bare.put("ui/page.js", "export const page = 1;\n")
    configure(bare, 'dependency_flow=["ui"]')
    assert "# off" not in (bare.project / ".harness/scripts/precommit-cycles.sh").read_text()
    bare.git("add", "--all")
    done = bare.run("git", "commit", "--message", "A change")
    assert done.returncode == 0
    assert "Neither madge nor dependency-cruiser is installed" in done.stderr


def test_a_python_layers_static_script_is_not_read(layered):
    layered.put("src/shop/web/a.js", 'import "./b.js";\n')
    layered.put("src/shop/web/b.js", 'import "./a.js";\n')
    assert violations(layered) == []


@pytest.mark.parametrize(
    "hiding",
    [
        ("update-index", "--skip-worktree", "src/shop/web/page.py"),
        ("sparse-checkout", "set", ".harness", "src/shop/core"),
        ("sparse-checkout", "set", "--sparse-index", ".harness", "src/shop/core"),
    ],
    ids=["skip-worktree", "sparse", "sparse index"],
)
def test_files_that_git_leaves_off_the_disk_are_read_from_the_commit(layered, hiding):
    configure(layered, LAYERS)
    layered.commit("Add the layers")
    layered.git(*hiding)
    configure(layered)
    layered.put("src/shop/core/cart.py", "TOTAL = 1\n")
    assert objection(layered) == ""
    layered.put("src/shop/core/cart.py", "from shop.web import page\n")
    assert UPWARD in objection(layered)


def test_a_partial_clone_fetches_nothing_and_names_the_layer_that_it_lacks(layered):
    configure(layered, LAYERS)
    layered.commit("Add the layers")
    layered.git("config", "uploadpack.allowFilter", "true")
    clone = layered.folder / "partial"
    layered.git("clone", "--quiet", "--sparse", "--filter=blob:none", layered.project.as_uri(), str(clone))
    layered.git("sparse-checkout", "set", ".harness", "src/shop/core", cwd=clone)
    layered.git("remote", "set-url", "origin", str(layered.folder / "gone"), cwd=clone)
    done = layered.attempt("gate", "cycles", cwd=clone)
    assert done.returncode == 0, done.stderr
    assert "src/shop/web has no Python, JavaScript or TypeScript here" in done.stderr


def test_a_source_that_is_a_symlink_is_read_and_not_written_to(layered):
    outside = layered.folder / "outside.py"
    outside.write_bytes(b"import shop.web.page  # \xe9\n")
    (layered.project / "src/shop/core/linked.py").symlink_to(outside)
    assert violations(layered)[0].startswith("src/shop/core/linked.py imports")
    assert outside.read_bytes().endswith(b"\xe9\n")


def test_a_layer_in_another_language_is_said_to_be_unchecked(bare):
    bare.put("api/main.go", "package main\n")
    assert "api has no Python, JavaScript or TypeScript here" in configure(bare, 'dependency_flow=["api"]')


def test_a_reader_that_passes_over_typescript_is_named(bare):
    """Without a TypeScript that it can load, as beside version 7, dependency-cruiser lists no `.ts` and exits 0."""
    need("depcruise")
    packages = Path(shutil.which("depcruise")).parents[1]
    own = bare.project / "node_modules"
    shutil.copytree(packages / "dependency-cruiser", own / "dependency-cruiser")
    for package in packages.iterdir():
        if package.name not in ("typescript", "dependency-cruiser", ".bin"):
            (own / package.name).symlink_to(package)
    (own / ".bin").mkdir()
    (own / ".bin/depcruise").symlink_to((packages / ".bin/depcruise").readlink())
    bare.put(".gitignore", "node_modules\n")
    bare.put("ui/page.ts", "export const page = 1;\n")
    bare.put("ui/old.js", 'import "./page.ts";\n')
    configure(bare, 'dependency_flow=["ui"]')
    bare.git("add", "--all")
    said = bare.attempt("gate", "cycles").stderr
    assert said == "dependency-cruiser read none of the .ts files in ui, so their imports are not checked.\n"


@pytest.fixture(params=["madge", "depcruise"])
def typescript(bare, request):
    provide(bare, request.param, "tsc")
    bare.put("ui/tsconfig.json", '{"compilerOptions": {"baseUrl": ".", "types": [], "paths": {"@/*": ["src/*"]}}}')
    bare.put("ui/src/web/page.ts", "export const page = 1;\n")
    bare.put("ui/src/core/cart.ts", "export const cart = 1;\n")
    configure(bare, 'dependency_flow=["ui/src/web", "ui/src/core"]')
    return bare


def test_clean_typescript_commits(typescript):
    typescript.git("add", "--all")
    done = typescript.run("git", "commit", "--quiet", "--message", "A change")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_aliased_import_and_a_wrong_type_are_both_reported(typescript):
    typescript.put("ui/src/core/cart.ts", 'import { page } from "@/web/page";\nexport const cart: string = page;\n')
    said = objection(typescript)
    assert "ui/src/core/cart.ts imports ui/src/web/page.ts" in said
    assert "TS2322" in said
