"""The two launchers in the user's folder. They let the registered commands hold no path of one machine."""

import os
import re
import subprocess
import sys
from typing import NamedTuple

from harness.base import files, release
from harness.install.plan import Plan
from harness.project import PACKAGE, say, user_path
from harness.project.rendering import render

COMMAND = "harness"
HOOK = "harness-hook"
_MODE = 0o755


class Install(NamedTuple):
    version: str
    folder: str


def path(name: str) -> str:
    return user_path(f"bin/{name}")


def write(plan: Plan, *, downgrade: bool = False) -> None:
    """Plan both launchers for the environment that we run in. All projects share them, so a newer one keeps them."""
    if other := other_install():
        described = f"harness {other.version} in {other.folder}"
        if release.is_newer(other.version) and not downgrade:
            plan.notes.append(say("install.newer-launchers", other=described, ours=release.VERSION))
            return
        plan.notes.append(f"The hooks of all your projects now run this install, in {sys.prefix}, and not {described}.")
    plan.write(path(COMMAND), _command_script(), _MODE)
    # A hook makes no cycles worth collecting, and most collections would come during its imports.
    hook_start = "import gc; gc.disable(); " + _start("hooks.run")
    plan.write(path(HOOK), _script(hook_start, for_hooks=True), _MODE)
    if any(os.path.realpath(folder).startswith(plan.project.root + "/") for folder in (PACKAGE, sys.prefix)):
        plan.notes.append(say("install.inside-project"))


def other_install() -> Install | None:
    """Return the install that the launchers start, if that is not this one and still works."""
    script = files.read_text(path(COMMAND))
    interpreter = re.search(r"^python=(.*)", script, re.M)
    is_ours = environment_in(script) == environment_in(_command_script())
    if not interpreter or is_ours or not os.access(path(COMMAND), os.X_OK):
        return None
    done = ask_version()  # it may have been upgraded after it wrote them
    if done.returncode or not done.stdout.split():
        return None
    return Install(done.stdout.split()[-1], interpreter[1].strip("'").rpartition("/bin/")[0])


def ask_version() -> subprocess.CompletedProcess[str]:
    return subprocess.run([path(COMMAND), "--version"], capture_output=True, encoding="utf-8", errors="replace")


def environment_in(script: str) -> str:
    """Return the two lines of shell that say which interpreter and package a launcher starts."""
    lines = re.search(r"^python=.*\n.*", script, re.M)
    return lines[0] if lines else ""


def _command_script() -> str:
    """The interpreter's own site folders come after our package, since they may hold another harness."""
    first = f"import sys, site; sys.path.append({os.path.dirname(PACKAGE)!r}); site.main(); "
    return _script(first + _start("cli.main"), for_hooks=False)


def _start(module: str) -> str:
    # -I leaves out the user's site folder, and -S, which saves each hook a tenth of its time, leaves out all of them.
    site_folders = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    folders = list(dict.fromkeys([os.path.dirname(PACKAGE), *site_folders]))
    return f"import sys; sys.path += {folders!r}; from harness.{module} import main; main()"


def _script(start: str, *, for_hooks: bool) -> str:
    gone = f"harness is not running: its environment ({sys.prefix}) is gone. Install it again and run `harness init`."
    environment = {"python": sys.executable, "probe": f"{PACKAGE}/hooks/run.py"}
    return render("templates/scripts/launcher.sh", **environment, start=start, for_hooks=for_hooks, gone=gone)
