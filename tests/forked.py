"""Running a harness command in a process of its own, forked from one that has made the imports.

Starting Python and importing is most of a command's time. Hooks and launchers still start afresh.
"""

import importlib
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.cli import main
from harness.test_bed.scratch import Scratch

_PATIENCE = 90  # seconds
# Python reads these as it starts.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "COVERAGE")
_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        __name__,
        *(f"harness.cli.{module}" for modules in main.SUBJECTS.values() for module in modules),
        *("filelock", "jinja2", "jsonschema", "rich.console", "rich.table", "tomlkit", "yaml"),
    ]
)
_attempt_afresh = Scratch.attempt


def attempt(self, *arguments, cwd=None, stdin="", **variables):
    """Stand in for `Scratch.attempt`."""
    variables = self.variables | variables
    if any(name.startswith(_READ_AT_START) and value != "C.UTF-8" for name, value in variables.items()):
        return _attempt_afresh(self, *arguments, cwd=cwd, stdin=stdin, **variables)
    words = [os.fspath(argument) for argument in arguments]
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_bytes(stdin.encode())
        process = _SERVER.Process(target=_run, args=(words, cwd or self.project, variables, streams))
        process.start()
        process.join(_PATIENCE)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(words, _PATIENCE)
        output, errors = (stream.read_text("utf-8") for stream in streams[1:])
    return subprocess.CompletedProcess(words, process.exitcode, output, errors)


def _run(words, cwd, variables, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    importlib.invalidate_caches()
    for descriptor, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT if descriptor else os.O_RDONLY), descriptor)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.argv = ["harness", *words]
    main.main()
