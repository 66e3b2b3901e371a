"""Running a command or a hook in a process of its own, forked from one that has made the imports.

Starting Python and importing is most of their time. Both still start afresh under the real hosts and git, and in
tests that call or change a launcher.
"""

import gc
import importlib
import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
import threading
from multiprocessing import connection
from pathlib import Path

import harness
from harness.cli import main
from harness.hooks import run
from harness.project import rendering
from harness.test_bed.scratch import Scratch

_PATIENCE = 90  # seconds
# Python reads these as it starts.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "COVERAGE")
_USUAL = ("C.UTF-8", "UTC")
_LIBRARIES = ("filelock", "jsonschema", "rich.console", "rich.progress", "rich.table", "tomlkit", "yaml")
_SELDOM_RUN = ("harness.__main__", "harness.mcp_server", "harness.test_bed", "harness.web")
_INIT_TEMPLATES = ("cli_configs/*/*", "templates/project/*.md", "templates/scripts/*", "templates/skills/*")
_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload([__name__])
_POLLING = threading.Lock()  # a start polls the other children, and an exit code that is read twice becomes 255
_attempt_afresh = Scratch.attempt


def _warm_up():
    ours = [module.name for module in pkgutil.walk_packages(harness.__path__, "harness.")]
    for name in (*_LIBRARIES, *ours):
        if not name.startswith(_SELDOM_RUN):
            importlib.import_module(name)
    package = Path(harness.__file__).parent
    for pattern in _INIT_TEMPLATES:
        for path in filter(Path.is_file, package.glob(pattern)):
            rendering._ENVIRONMENT.get_template(str(path.relative_to(package)))
    gc.freeze()  # or each child's collector would touch, and so copy, all of this


def can_fork(variables):
    return not any(name.startswith(_READ_AT_START) and value not in _USUAL for name, value in variables.items())


def attempt(self, *arguments, cwd=None, stdin="", **variables):
    """Stand in for `Scratch.attempt`."""
    variables = self.variables | variables
    if not can_fork(variables):
        return _attempt_afresh(self, *arguments, cwd=cwd, stdin=stdin, **variables)
    return _fork(main.main, ["harness", *map(os.fspath, arguments)], cwd or self.project, variables, stdin)


def hook(arguments, cwd, variables, stdin):
    """Stand in for the launcher `harness-hook`."""
    return _fork(run.main, ["harness-hook", *arguments], cwd, variables, stdin)


def _fork(entry, words, cwd, variables, stdin):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_bytes(stdin.encode())
        process = _SERVER.Process(target=_run, args=(entry, words, cwd, variables, streams))
        with _POLLING:
            process.start()
        if not connection.wait([process.sentinel], _PATIENCE):
            process.kill()
            raise subprocess.TimeoutExpired(words, _PATIENCE)
        with _POLLING:
            process.join()
        output, errors = (stream.read_text("utf-8") for stream in streams[1:])
    return subprocess.CompletedProcess(words, process.exitcode, output, errors)


def _run(entry, words, cwd, variables, streams):
    for descriptor, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT if descriptor else os.O_RDONLY), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    importlib.invalidate_caches()
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.argv = words
    entry()


_warm_up()
