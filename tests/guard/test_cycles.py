import pytest

from harness.base.errors import HarnessError
from harness.guard import cycles
from harness.project.paths import Project
from tests.guard.conftest import objection
from tests.support import configure, need

LAYERS = 'dependency_flow=["src/shop/web", "src/shop/core"]'
UPWARD = "src/shop/core/cart.py imports src/shop/web/page.py, but src/shop/core is below src/shop/web"


def violations(place):
    place.git("add", "--all")
    return cycles.violations(Project(str(place.project)), ["src/shop/web", "src/shop/core"])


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


def test_the_gate_reads_what_is_staged_and_not_the_working_file(layered):
    configure(layered, LAYERS)
    layered.put("src/shop/core/cart.py", "from shop.web import page\n")
    layered.git("add", "--all")
    layered.put("src/shop/core/cart.py", "")
    assert UPWARD in objection(layered, "--no-edit")


def test_a_project_in_a_subfolder_is_read_from_its_own_root(layered):
    layered.put("src/shop/core/cart.py", "from shop.web import page\n")
    layered.git("add", "--all")
    found = cycles.violations(Project(str(layered.project / "src")), ["shop/web", "shop/core"])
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
    said = []
    [found] = cycles.violations(Project(str(layered.project)), ["src/shop/web", "src/shop/core"], tell=said.append)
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


@pytest.fixture
def typescript(tooled):
    need("madge", "tsc")
    tooled.put("ui/tsconfig.json", '{"compilerOptions": {"baseUrl": ".", "types": [], "paths": {"@/*": ["src/*"]}}}')
    tooled.put("ui/src/web/page.ts", "export const page = 1;\n")
    tooled.put("ui/src/core/cart.ts", "export const cart = 1;\n")
    configure(tooled, 'dependency_flow=["ui/src/web", "ui/src/core"]')
    return tooled


def test_clean_typescript_commits(typescript):
    assert objection(typescript) == ""


def test_an_aliased_import_and_a_wrong_type_are_both_reported(typescript):
    typescript.put("ui/src/core/cart.ts", 'import { page } from "@/web/page";\nexport const cart: string = page;\n')
    said = objection(typescript)
    assert "ui/src/core/cart.ts imports ui/src/web/page.ts" in said
    assert "TS2322" in said
