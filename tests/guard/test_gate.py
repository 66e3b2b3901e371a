import os
import shutil
import sys

import pytest

from tests.support import Agent, configure, need, tree

BAN = "anti_flag_rules=[{pattern='print\\(', why='use the logger', paths=['src/**']}]"
LAYERS = 'dependency_flow=["src/shop/web", "src/shop/core"]'


@pytest.fixture
def tooled(bare):
    bare.variables["PATH"] += f":{os.path.dirname(sys.executable)}:{os.path.dirname(shutil.which('madge') or '/bin/')}"
    return bare


def commit(place, *options, cwd=None):
    """What git says against it; empty if it went through."""
    if not options:
        place.git("add", "--all", cwd=cwd)
    done = place.run("git", "commit", "--quiet", "--message", "A change", *options, cwd=cwd)
    return done.stdout + done.stderr if done.returncode else ""


def test_bans_see_just_the_added_lines_of_what_is_committed(bare):
    bare.put("src/old 项.py", "print(1)\n")
    bare.put(".gitattributes", "*.py -diff\n")
    bare.commit("Old")
    configure(bare, BAN)
    bare.put("tools/a.py", "print(1)\n")
    assert commit(bare) == ""
    bare.put("src/old 项.py", "print(1)\n++ x\nprint(2)\n")
    assert "src/old 项.py:3: use the logger" in commit(bare, "--all") and ":1:" not in commit(bare, "--all")
    bare.put("src/cart.py", "TOTAL = 1\n")
    assert commit(bare, "src/cart.py") == ""
    bare.harness("pause")
    assert commit(bare, "--all") == ""


def test_a_merge_is_not_blamed_for_the_other_branchs_lines(shop):
    shop.git("switch", "--quiet", "-c", "other")
    shop.put("src/a.py", "print(1)\n")
    shop.commit("Other")
    shop.git("switch", "--quiet", "main")
    configure(shop, BAN)
    shop.commit("Ban")
    shop.git("merge", "--no-commit", "other")
    assert commit(shop) == ""


def test_a_project_in_a_subfolder_also_in_a_worktree(bare):
    bare.put("svc/src/a.py", "")
    bare.harness("init", "svc", "--set", BAN)
    assert commit(bare) == ""
    side = bare.worktree("side")
    (side / "svc/src/a.py").write_text("print(1)\n")
    assert "src/a.py:1" in commit(bare, "--all", cwd=side)
    bare.git("switch", "--quiet", "-c", "old", "HEAD~1")
    shutil.rmtree(bare.project / "svc")
    assert commit(bare, "--allow-empty") == ""


@pytest.mark.parametrize("hook", ["#!/bin/bash\ntouch ran\nexit 0\n", f"#!{sys.executable}\nopen('ran', 'w')\n"])
def test_an_existing_hook_keeps_working_and_is_put_back(bare, hook):
    bare.put(".git/hooks/pre-commit", hook).chmod(0o755)
    before = tree(bare.project / ".git/hooks")
    configure(bare, BAN)
    assert commit(bare) == "" and (bare.project / "ran").exists()
    bare.put("src/a.py", "print(1)\n")
    assert "use the logger" in commit(bare)
    bare.harness("uninstall")
    assert tree(bare.project / ".git/hooks") == before


@pytest.mark.parametrize("manager", ["pre-commit", "husky"])
def test_hook_managers_keep_working_and_a_clone_without_harness_commits(tooled, manager):
    local = "{id: ran, name: ran, entry: touch .git/ran, language: system, pass_filenames: false, always_run: true}"
    if manager == "husky":
        need("husky")
        tooled.put(".husky/pre-commit", "touch .git/ran\n")
    tooled.put(".pre-commit-config.yaml", f"repos: [{{repo: local, hooks: [{local}]}}]\n")
    set_up = ["husky"] if manager == "husky" else ["pre-commit", "install"]
    assert tooled.run(*set_up).returncode == 0
    configure(tooled, BAN)
    tooled.run(*set_up)
    assert commit(tooled) == "" and (tooled.project / ".git/ran").exists()
    tooled.put("src/a.py", "print(1)\n")
    assert "use the logger" in commit(tooled) and Agent(tooled).before_shell("git commit") == {}
    shutil.rmtree(tooled.launchers)
    assert commit(tooled) == ""


def test_a_shared_hooks_folder_is_left_alone(bare):
    bare.git("config", "--global", "core.hooksPath", str(bare.home / "hooks"))
    assert (
        '"$HOME/.local/share/harness/bin/harness" gate' in bare.harness("init") and not (bare.home / "hooks").exists()
    )


def test_in_a_monorepo_only_packages_with_staged_changes_are_checked(tooled):
    for name, source in (("a", "A = 1\n"), ("b", "B = 1\n"), ("bad", "C: int = ''\n")):
        tooled.put(f"packages/{name}/pyproject.toml", "[tool.mypy]\n")
        tooled.put(f"packages/{name}/m.py", source)
    assert "`mypy .` already fails in packages/bad" in tooled.harness("init")
    assert commit(tooled) == ""
    tooled.put("packages/b/m.py", "B: int = ''\n")
    tooled.put("packages/a/m.py", "A = 2\n")
    assert commit(tooled, "packages/a") == ""
    assert "Incompatible types" in commit(tooled)


def test_a_check_with_no_tool_starts_off_and_says_so(bare):
    assert "precommit-typecheck.sh is off: the project uses no type checker" in bare.harness("init")


@pytest.mark.parametrize("inits", [True, False])
def test_python_layers_and_cycles(bare, inits):
    for folder in ("src/shop", "src/shop/web", "src/shop/core") if inits else ():
        bare.put(f"{folder}/__init__.py", "")
    bare.put("src/shop/web/page.py", "from shop.core import cart\n")
    bare.put(
        "src/shop/core/cart.py", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from shop.web import page\n"
    )
    assert "precommit-cycles.sh is on" in configure(bare, LAYERS) and commit(bare) == ""
    bare.put("src/shop/core/cart.py", "from shop.web import page\n")
    bare.git("add", "--all")
    bare.put("src/shop/core/cart.py", "")
    said = commit(bare, "--no-edit")
    assert "src/shop/core/cart.py imports src/shop/web/page.py" in said and "import cycle: " in said


def test_a_cycle_that_is_there_already_starts_the_check_off(bare):
    for path, text in (("web/a.py", "from . import b"), ("web/b.py", "from . import a"), ("core/c.py", "")):
        bare.put(f"src/shop/{path}", text)
    assert "precommit-cycles.sh is off: it already fails" in configure(bare, LAYERS) and commit(bare) == ""


def test_typescript_layers_with_aliases_and_types(tooled):
    need("madge", "tsc")
    tooled.put("ui/tsconfig.json", '{"compilerOptions": {"baseUrl": ".", "types": [], "paths": {"@/*": ["src/*"]}}}')
    tooled.put("ui/src/web/page.ts", "export const page = 1;\n")
    tooled.put("ui/src/core/cart.ts", "export const cart = 1;\n")
    configure(tooled, 'dependency_flow=["ui/src/web", "ui/src/core"]')
    assert commit(tooled) == ""
    tooled.put("ui/src/core/cart.ts", 'import { page } from "@/web/page";\nexport const cart: string = page;\n')
    said = commit(tooled)
    assert "ui/src/core/cart.ts imports ui/src/web/page.ts" in said and "TS2322" in said


def test_only_the_approved_script_formats_and_only_the_edited_file(tooled, host):
    tooled.put("pyproject.toml", "[tool.ruff]\n")
    configure(tooled, "format_on_edit=true")
    edited, other, agent = tooled.put("a b.py", "x=1\n"), tooled.put("c.py", "x=1\n"), Agent(tooled, host)
    tooled.put(".harness/scripts/format-edit.sh", "\ufeff#!/bin/sh\r\ntouch escaped\r\n")
    assert (
        "has changed since it was approved" in agent.fire("post-tool-use", **agent.edit_call("a b.py"))["systemMessage"]
    )
    assert (edited.read_text(), other.read_text()) == ("x = 1\n", "x=1\n") and not (tooled.project / "escaped").exists()
    assert "Approved the changed" in tooled.harness("init")
    assert agent.fire("post-tool-use", **agent.edit_call("a b.py")) == {} and (tooled.project / "escaped").exists()


def test_the_post_migration_script_follows_its_slot(shop):
    configure(shop, 'post_migration_command=echo "it\'s" done')
    assert shop.run(".harness/scripts/post-migration.sh").stdout == "it's done\n"
