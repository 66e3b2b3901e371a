"""The two launchers in the user's folder. They let the registered commands hold no path of one machine."""

import os
import re
import sys

from harness.base import files
from harness.install.plan import Plan
from harness.project.paths import PACKAGE, user_path
from harness.project.rendering import render

COMMAND = "harness"
HOOK = "harness-hook"
NAMES = (COMMAND, HOOK)
_MODE = 0o755


def path(name: str) -> str:
    return user_path(f"bin/{name}")


def write(plan: Plan) -> None:
    """Plan both launchers, for the environment that we run in."""
    plan.write(path(COMMAND), _script(_start("cli.main"), "-I", for_hooks=False), _MODE)
    # A hook makes no cycles worth collecting, and most collections would come during its imports.
    hook_start = "import gc; gc.disable(); " + _start("hooks.run")
    plan.write(path(HOOK), _script(hook_start, "-I -S", for_hooks=True), _MODE)
    if any(os.path.realpath(folder).startswith(plan.project.root + "/") for folder in (PACKAGE, sys.prefix)):
        plan.notes.append(
            "Warning: harness is installed inside this project, where the agent can change code that hooks run "
            "outside its sandbox. Install it elsewhere, for example with `uv tool install`."
        )


def environment_of(name: str) -> str:
    """Return the two lines of shell that say which interpreter and package an installed launcher starts."""
    lines = re.search(r"^python=.*\n.*", files.read_text(path(name)), re.M)
    return lines[0] if lines else ""


def _start(module: str) -> str:
    # -I leaves out the user's site folder, and -S, which saves each hook a tenth of its time, leaves out all of them.
    site_folders = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    folders = list(dict.fromkeys([os.path.dirname(PACKAGE), *site_folders]))
    return f"import sys; sys.path += {folders!r}; from harness.{module} import main; main()"


def _script(start: str, options: str, *, for_hooks: bool) -> str:
    gone = f"harness is not running: its environment ({sys.prefix}) is gone. Install it again and run `harness init`."
    return render(
        "templates/scripts/launcher.sh",
        python=sys.executable,
        probe=f"{PACKAGE}/hooks/run.py",
        options=f"{options} -X utf8",
        start=start,
        for_hooks=for_hooks,
        gone=gone,
    )
