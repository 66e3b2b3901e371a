"""The type check, with each real checker."""

import os
import shutil

import pytest

from tests.git_settings import git_settings  # noqa: F401
from tests.guard.conftest import objection, provide
from tests.support import init_in_process, need

SCRIPT = ".harness/scripts/precommit-typecheck.sh"
OPTIONS = '"types": [], "lib": ["es5"], "skipLibCheck": true'
GOOD = "export const a: number = 1;\n"
BAD = "export const a: number = '';\n"


def commit_output(place, cwd=None):
    """Commit everything, which must go through, and return what the gate said."""
    place.git("add", "--all", cwd=cwd)
    done = place.run("git", "commit", "--quiet", "--message", "A change", cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stderr


def skip_gate_and_commit(place):
    place.git("add", "--all")
    place.git("commit", "--quiet", "--no-verify", "--message", "Set up")


def test_tsc_build_leaves_nothing_beside_the_sources(bare):
    provide(bare, "tsc")
    bare.put("tsconfig.json", '{"files": [], "references": [{"path": "src"}]}')
    bare.put("src/tsconfig.json", f'{{"compilerOptions": {{"composite": true, {OPTIONS}}}}}')
    bare.put("src/a.ts", GOOD)
    before = set(os.listdir(bare.project / "src"))
    assert "already failed" not in bare.harness("init")
    bare.put("src/a.ts", BAD)
    assert "TS2322" in objection(bare)
    assert set(os.listdir(bare.project / "src")) == before


@pytest.fixture
def workspace(bare):
    """A workspace whose tsc and libraries are in node_modules alone, which git ignores."""
    need("tsc")
    bare.put(".gitignore", "node_modules\n.claude/worktrees\n")
    bare.put("package.json", '{"dependencies": {"money": "1", "lib": "*"}}')
    bare.put("tsconfig.json", f'{{"compilerOptions": {{{OPTIONS}}}, "include": ["src"]}}')
    bare.put("node_modules/money/index.d.ts", "export const cents: number;\n")
    bare.put("lib/index.ts", GOOD)
    bare.put(
        "src/a.ts", 'import { cents } from "money";\nimport { a } from "lib";\nexport const b: number = a + cents;\n'
    )
    (bare.project / "node_modules/lib").symlink_to("../lib")
    (bare.project / "node_modules/.bin").mkdir()
    (bare.project / "node_modules/.bin/tsc").symlink_to(os.path.realpath(shutil.which("tsc")))
    init_in_process(bare)
    skip_gate_and_commit(bare)
    return bare


@pytest.mark.parametrize("folder", [".claude/worktrees/x", "../beside"])
def test_a_new_worktree_is_checked_with_the_main_checkouts_libraries_and_its_own_code(workspace, folder):
    workspace.git("worktree", "add", "--quiet", folder)
    side = workspace.project / folder
    (side / "lib/index.ts").write_text("export const a = '';\n")
    said = objection(workspace, cwd=side)
    assert "src/a.ts(3,14): error TS2322" in said
    assert said.count("error TS") == 1


def test_libraries_that_are_not_installed_stop_no_commit(workspace):
    provide(workspace, "tsc")
    shutil.rmtree(workspace.project / "node_modules")
    workspace.put("src/b.ts", GOOD)
    assert "node_modules is not installed" in commit_output(workspace)


@pytest.fixture
def typed(tooled):
    tooled.put("pyproject.toml", "[tool.mypy]\n")
    tooled.put(".gitignore", "generated.py\n")
    tooled.put("src/generated.py", "RATE = 1\n")
    init_in_process(tooled)
    skip_gate_and_commit(tooled)
    return tooled


def test_an_error_that_is_staged_and_mended_on_disk_stops_the_commit(typed):
    typed.put("src/cart.py", "TOTAL: int = ''\n")
    typed.git("add", "--all")
    typed.put("src/cart.py", "TOTAL: int = 1\n")
    assert "Incompatible types" in objection(typed, "--no-edit")
    assert (typed.project / "src/cart.py").read_text() == "TOTAL: int = 1\n"


def test_an_error_that_is_not_in_the_commit_does_not_stop_it(typed):
    typed.put("src/cart.py", "from generated import RATE\n")
    typed.put("src/draft.py", "DRAFT: int = ''\n")
    assert objection(typed, "src/cart.py") == ""


@pytest.mark.usefixtures("git_settings")
def test_a_template_is_passed_over_and_broken_code_is_not(typed):
    typed.put("src/{{name}}/setup.py", "import {{ name }}.core\n")
    typed.put("src/cart.py", "TEXT = f'{{}}'\ndef (:\n")
    assert "src/cart.py:2" in objection(typed)
    typed.put("src/cart.py", "TOTAL = 1\n")
    assert objection(typed) == ""


def test_cargo_checks_the_staged_tests_and_its_trial_leaves_nothing(bare):
    provide(bare, "cargo", "rustc")
    bare.put("Cargo.toml", '[package]\nname = "crab"\nversion = "0.1.0"\nedition = "2021"\n')
    bare.put("src/lib.rs", "")
    assert "already failed" not in bare.harness("init")
    assert not {"target", "Cargo.lock"} & set(os.listdir(bare.project))
    bare.put("tests/a.rs", '#[test]\nfn a() { let _: u8 = ""; }\n')
    bare.git("add", "--all")
    bare.put("tests/a.rs", "")
    assert "mismatched types" in objection(bare, "--no-edit")


def test_a_tool_that_one_machine_lacks_is_said_there_and_checks_on_another(bare):
    bare.put("tsconfig.json", f'{{"compilerOptions": {{{OPTIONS}}}}}')
    bare.put("src/a.ts", GOOD)
    assert "tsc is not installed" in bare.harness("init")
    assert "tsc is not installed, so `tsc --noEmit` did not check this commit" in commit_output(bare)
    provide(bare, "tsc")
    bare.put("src/a.ts", BAD)
    assert "TS2322" in objection(bare)


def test_a_check_that_fails_at_init_is_left_out_here_alone_until_it_passes(tooled):
    tooled.put("pyproject.toml", "[tool.mypy]\n")
    tooled.put("src/cart.py", "TOTAL: int = ''\n")
    init_in_process(tooled)
    assert "# off" not in (tooled.project / SCRIPT).read_text()
    assert "`mypy .` is left out" in commit_output(tooled)
    tooled.put("src/cart.py", "TOTAL = 1\n")
    assert "`mypy .` passes now" in tooled.harness("init")


def test_tsc_build_does_not_write_into_the_output_that_git_ignores(bare):
    provide(bare, "tsc")
    bare.put(".gitignore", "out\n")
    bare.put("tsconfig.json", '{"files": [], "references": [{"path": "src"}]}')
    bare.put("src/tsconfig.json", f'{{"compilerOptions": {{"composite": true, "outDir": "out", {OPTIONS}}}}}')
    bare.put("src/a.ts", GOOD)
    built = bare.put("src/out/a.js", "// the user's own build\n")
    assert "already failed" not in bare.harness("init")
    assert built.read_text() == "// the user's own build\n"
    assert os.listdir(built.parent) == ["a.js"]


def test_a_file_marked_skip_worktree_is_checked_as_it_is_committed(typed):
    typed.git("update-index", "--skip-worktree", "src/cart.py")
    typed.put("src/cart.py", "TOTAL: int = 'my own setting'\n")
    typed.put("src/pay.py", "from cart import TOTAL\n")
    assert objection(typed) == ""


def test_pyright_stops_a_wrong_type_and_passes_a_right_one(bare):
    provide(bare, "pyright")
    bare.put("pyproject.toml", "[tool.pyright]\n")
    assert "already failed" not in bare.harness("init")
    bare.put("src/cart.py", "TOTAL: int = ''\n")
    assert "reportAssignmentType" in objection(bare)
    bare.put("src/cart.py", "TOTAL: int = 1\n")
    assert "0 errors" in commit_output(bare)
