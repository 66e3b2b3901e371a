"""What a command's result adds to its step."""

import pytest

from harness.shell.steps import finish, shell_step


@pytest.mark.parametrize(
    ("line", "succeeded", "output", "key", "value"),
    [
        ("rg total", False, "", "outcome", "ok"),
        ("cat a.py", False, "cat: a.py: No such file or directory", "outcome", "not_found"),
        ("pytest", False, "No such file or directory", "outcome", "failed"),
        ("pytest | tail", True, "2 failed, 3 passed", "failing", True),
        ("pytest | tail", True, "0 failed, 3 passed", "failing", False),
        ("pytest", True, "2 failed", "failing", False),
        ("cat a.py b.py; true", True, "cat: b.py: No such file or directory", "reads", ["/p/a.py"]),
        ("cat a.py 2>/dev/null; true", True, "", "reads", []),
        ("git commit -m a; git commit -m b", True, "[main abc1234] a\n[main def5678] b", "commit", "def5678"),
    ],
)
def test_a_result(line, succeeded, output, key, value):
    step = finish(shell_step(line, "/p"), succeeded=succeeded, output=output)
    assert step[key] == value
