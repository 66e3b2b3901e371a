"""A short way to import one of our modules. Stop loads a hundred, and Python's general way adds a quarter to that."""

from __future__ import annotations

import marshal
import os
from _frozen_importlib import ModuleSpec  # importlib's own, without its import time
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType

_CHECKED_BY_TIME = bytes(4)
_OF_A_PACKAGE = "/__init__.py"


class Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        code = _compiled(self.path, vars(module).get("__cached__", ""))
        if code:
            exec(code, vars(module))
        else:
            super().exec_module(module)


def spec_of(name: str, folder: str, loader: type[Loader]) -> ModuleSpec | None:
    """Return None unless that folder has the source of the module or package."""
    source = source_of(name, folder)
    if not source:
        return None
    spec = ModuleSpec(name, loader(name, source), origin=source)
    spec.has_location = True
    if source.endswith(_OF_A_PACKAGE):
        spec.submodule_search_locations = [source.removesuffix(_OF_A_PACKAGE)]
    return spec


def source_of(name: str, folder: str) -> str:
    stem = f"{folder}/{name.rpartition('.')[2]}"
    return next(filter(os.path.isfile, (f"{stem}.py", stem + _OF_A_PACKAGE)), "")


def _compiled(source: str, cache: str) -> CodeType | None:
    """Return the code in Python's cache file, if that was made from this source as it is now (PEP 552)."""
    try:
        with open(cache, "rb", buffering=0) as file:
            stored = file.readall()
    except OSError:
        return None
    status = os.stat(source)
    header = MAGIC_NUMBER + _CHECKED_BY_TIME + _word(int(status.st_mtime)) + _word(status.st_size)
    if not stored.startswith(header):
        return None
    code: CodeType = marshal.loads(stored[len(header) :])
    return code if code.co_filename == source else None


def _word(number: int) -> bytes:
    return (number % 2**32).to_bytes(4, "little")
