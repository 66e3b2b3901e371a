"""The two launchers in the user's folder. They let the registered commands hold no path of one machine."""

import os
import sys

from harness.install.plan import Plan
from harness.project.paths import PACKAGE, user_path
from harness.project.rendering import render


def write(plan: Plan) -> None:
    # -I leaves out the user's site folder, and -S, which saves each hook a tenth of its time, leaves out all of them.
    known = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    folders = list(dict.fromkeys([os.path.dirname(PACKAGE), *known]))
    gone = f"harness is not running: its environment ({sys.prefix}) is gone. Install it again and run `harness init`."
    # A hook makes no cycles worth collecting, and most collections would come during its imports.
    starts = (("harness", "cli.main", "-I", ""), ("harness-hook", "hooks.run", "-I -S", "import gc; gc.disable(); "))
    for name, module, options, first in starts:
        text = render(
            "templates/scripts/launcher.sh",
            python=sys.executable,
            probe=f"{PACKAGE}/hooks/run.py",
            options=f"{options} -X utf8",
            start=f"{first}import sys; sys.path += {folders!r}; from harness.{module} import main; main()",
            for_hooks=name == "harness-hook",
            gone=gone,
        )
        plan.write(user_path(f"bin/{name}"), text, 0o755)
    if any(os.path.realpath(folder).startswith(plan.project.root + "/") for folder in (PACKAGE, sys.prefix)):
        plan.notes.append(
            "Warning: harness is installed inside this project, where the agent can change code that hooks run "
            "outside its sandbox. Install it elsewhere, for example with `uv tool install`."
        )
