import pytest

from tests.support import init_in_process, tree

HOOK = ".git/hooks/pre-commit"


@pytest.mark.parametrize("text", ["#!/bin/sh\nexit 0\n", "exit 0\n", "#!/usr/bin/env python3\nprint()\n"])
def test_the_users_hook_gets_the_gate_and_comes_back(bare, text):
    hook = bare.put(HOOK, text)
    hook.chmod(0o755)
    before = tree(bare.project)
    init_in_process(bare)
    assert '/harness" gate' in hook.read_text()
    bare.harness("uninstall")
    assert tree(bare.project) == before


@pytest.mark.parametrize(
    ("content", "mode"),
    [
        pytest.param(b"\x7fELF\xff", 0o755, id="compiled"),
        pytest.param(b"#!/bin/sh\n", 0o644, id="switched off"),
        pytest.param(b"#!/usr/bin/env python3\nprint(__file__)\n", 0o755, id="reads its name"),
    ],
)
def test_a_hook_that_cannot_take_the_gate_is_left_alone(bare, content, mode):
    hook = bare.put(HOOK, "")
    hook.write_bytes(content)
    hook.chmod(mode)
    assert "Left the git hook" in bare.harness("init", "--yes")
    assert hook.read_bytes() == content
