"""Killing a command at each of its writes in turn."""

import contextlib
import itertools
import os
import shutil
import sys

from harness.cli import main
from tests.support import tree

_WRITES = ("os.rename", "os.remove", "os.rmdir", "os.chmod")
_KILLED = 137


def run_forked(place, arguments, killed_at=None):
    """Run the command in a copy of this process, which spares the imports. Return its exit code."""
    child = os.fork()
    if child:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    writes = itertools.count()

    def die_at_that_write(event, _):
        if event in _WRITES and next(writes) == killed_at:
            os._exit(_KILLED)

    code = 1
    try:
        os.environ.clear()
        os.environ.update(place.variables)
        os.chdir(place.project)
        sys.addaudithook(die_at_that_write)
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            code = main.run(list(arguments))
    finally:
        os._exit(code)


def results_after_kills(place, *arguments):
    """Return the project after a whole run, and then after each run that was killed and repeated."""
    saved = place.folder.with_name(f"{place.folder.name}-saved")
    shutil.copytree(place.folder, saved, symlinks=True)
    try:
        assert run_forked(place, arguments) == 0
        results = [_files_of(place)]
        for write in itertools.count():
            shutil.rmtree(place.folder)
            shutil.copytree(saved, place.folder, symlinks=True)
            if run_forked(place, arguments, killed_at=write) != _KILLED:
                return results
            run_forked(place, arguments)
            results.append(_files_of(place))
    finally:
        shutil.rmtree(saved)


def _files_of(place):
    return {name: content for name, content in tree(place.project).items() if "/cache/" not in name}
