"""Earlier names in `harness.install`."""

from harness.install import git_hook, shapes

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {
    "harness.install.git_files": {
        "gate_line": git_hook.gate_line,
        "hook_in": git_hook.hook_in,
        "hook_out": git_hook.hook_out,
    },
    "harness.install.merge": {"Path": shapes.KeyPath},
}
