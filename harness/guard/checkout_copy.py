"""A copy of the checkout for a checker, so that it reads what is committed and leaves nothing behind.

What git ignores, such as libraries and generated code, is linked in. The working tree is never touched.
"""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness.base import files
from harness.guard import tools
from harness.project import Project, git

_LIBRARIES = ("node_modules", ".venv", "venv")
_EMITTED = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".map", ".json")
_SKIPS_WORKTREE = "S "  # the tag of such an entry in `ls-files -t`
_WHOLE_INDEX = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
_BUILD_STATE = ".tsbuildinfo"
_OUTPUT_SETTING = re.compile(r'"(?:outDir|outFile|declarationDir|tsBuildInfoFile)"\s*:\s*"([^"]*)"')


@contextlib.contextmanager
def made(project: Project, *, staged: bool) -> Iterator[Path]:
    """Yield the top of a copy of what is staged, or else of the working tree."""
    top, *others = tools.checkouts(project)
    with tempfile.TemporaryDirectory(prefix="harness-check-") as folder:
        copy = Path(folder).resolve() / top.name
        copy.mkdir()
        with contextlib.suppress(PermissionError):
            for neighbour in top.parent.iterdir():  # a manifest may name a dependency by a path such as `../shared`
                if neighbour != top and neighbour.name != ".git":
                    (copy.parent / neighbour.name).symlink_to(neighbour)
        fill(top, copy, staged=staged)
        _link_submodules(top, copy)
        outputs = {"dist"}  # the names of the folders that tsc writes to
        for config in copy.rglob("tsconfig*.json"):
            outputs.update(*(path.split("/") for path in _OUTPUT_SETTING.findall(files.read_text(str(config)))))
        for path in git.paths(str(top), "ls-files", "--others", "--ignored", "--exclude-standard", "--directory"):
            _bring(top / path, copy / path, outputs)
        for checkout in (top, *others):
            for path in _libraries(checkout):
                _bring(checkout / path, copy / path, outputs)
        yield copy


def fill(top: Path, copy: Path, *patterns: str, staged: bool) -> None:
    """Copy the staged files, or else those on disk. What a sparse checkout leaves out is part of both."""
    entries = git.paths(str(top), "ls-files", "--stage", "-t", "--", *patterns)
    if not staged:
        entries = [entry for entry in entries if entry.startswith(_SKIPS_WORKTREE)]
    if any(entry.startswith(_SKIPS_WORKTREE) for entry in entries):
        # Without the blobs that a partial clone lacks, each of which git would fetch by itself.
        objects = git.attempt(str(top), "rev-list", "--objects", "--no-walk", "--missing=print", "HEAD").stdout
        missing = {line.removeprefix("?") for line in objects.split("\n") if line.startswith("?")}
        entries = [entry for entry in entries if entry.split()[2] not in missing]
    # Through an index of its own, since `checkout-index` refuses an entry that is marked skip-worktree.
    with tempfile.TemporaryDirectory() as folder:
        listing = "".join(f"{entry.partition(' ')[2]}\0" for entry in entries)
        index = f"{folder}/index"
        git.run(str(top), *_WHOLE_INDEX, "update-index", "-z", "--index-info", stdin=listing, index=index)
        git.run(str(top), *_WHOLE_INDEX, "checkout-index", "--all", f"--prefix={copy}/", index=index)
    if staged:
        return
    options = ["--cached", "--others", "--exclude-standard", *(f"--exclude={name}" for name in _LIBRARIES)]
    for path in set(git.paths(str(top), "ls-files", *options, "--", *patterns)):
        if (top / path).is_file() or (top / path).is_symlink():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).unlink(missing_ok=True)
            shutil.copy(top / path, copy / path, follow_symlinks=False)


def hides_files(top: Path, *patterns: str) -> bool:
    """Return whether git has been told not to look at some of these files, so that the disk may differ unseen."""
    return any(not entry.startswith("H ") for entry in git.paths(str(top), "ls-files", "-v", "--", *patterns))


def _link_submodules(top: Path, copy: Path) -> None:
    for entry in git.paths(str(top), "ls-files", "--stage"):
        if entry.startswith("160000 "):
            path = entry.partition("\t")[2]
            (copy / path).mkdir(parents=True, exist_ok=True)
            (copy / path).rmdir()
            (copy / path).symlink_to(top / path)


def _libraries(top: Path) -> list[str]:
    """Return the folders of installed libraries, whether git ignores them or not."""
    listed = {str(Path(path).parent) for path in git.paths(str(top), "ls-files", "*.json", "*.toml")}
    paths = [f"{folder}/{name}" for folder in sorted({".", *listed}) for name in _LIBRARIES]
    return [path for path in paths if (top / path).is_dir()]


def _bring(source: Path, target: Path, outputs: set[str]) -> None:
    """Link what is only read, and copy what tsc may write to."""
    if os.path.lexists(target) or not source.exists() or source.name.endswith(_BUILD_STATE):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.name == "node_modules":
        _link_packages(source, target, outputs)
    elif source.is_dir() and source.name in outputs:
        shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(f"*{_BUILD_STATE}"))
    elif source.is_file() and source.suffix in _EMITTED:
        shutil.copyfile(source, target)
    else:
        target.symlink_to(source)


def _link_packages(source: Path, target: Path, outputs: set[str]) -> None:
    """Link each package by itself, so that a workspace's link to one of its own packages leads into the copy."""
    target.mkdir()
    for package in source.iterdir():
        if package.is_symlink():
            (target / package.name).symlink_to(package.readlink())
        elif package.name.startswith("@") and package.is_dir():
            _link_packages(package, target / package.name, outputs)
        elif not (package.name.startswith(".") and package.name in outputs):
            (target / package.name).symlink_to(package)
