"""Which file imports which, by grimp for Python, and by madge or dependency-cruiser for JavaScript and TypeScript."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness.base.errors import HarnessError
from harness.project import git
from harness.project.paths import Project

_SCRIPT_SUFFIXES = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
Edges = Iterator[tuple[Path, Path]]


def read(project: Project, layers: list[str], *, staged: bool) -> dict[str, list[str]]:
    """From a copy of the sources, so that it is the commit that is read and not the working tree."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve()
        _copy_sources(project, copy, staged=staged)
        places = [copy / layer for layer in layers]
        python = [place for place in places if any(place.rglob("*.py"))]
        scripts = [place for place in places if any(any(place.rglob(f"*.{suffix}")) for suffix in _SCRIPT_SUFFIXES)]
        # A Python layer's static files need no JavaScript tool.
        scripts = [place for place in scripts if _nearest(copy, place, "package.json") or place not in python]
        graph: dict[str, list[str]] = {}
        for path, imported in sorted({*_python_edges(copy, python), *_script_edges(Path(project.root), copy, scripts)}):
            if path != imported:
                graph.setdefault(os.path.relpath(path, copy), []).append(os.path.relpath(imported, copy))
        return graph


def _copy_sources(project: Project, copy: Path, *, staged: bool) -> None:
    patterns = [f"*.{suffix}" for suffix in ("py", "json", *_SCRIPT_SUFFIXES)]
    paths = git.paths(
        project.root, "ls-files", "--cached", *["--others", "--exclude-standard"] * (not staged), *patterns
    )
    if staged:
        inside, export = project.root[len(project.top) :], copy / ".export"
        git.run(project.root, "checkout-index", "-z", "--stdin", f"--prefix={export}/", stdin="\0".join(paths))
    for path in paths:
        source = Path(f"{export}{inside}" if staged else project.root, path)
        if source.is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy / path)
    shutil.rmtree(copy / ".export", ignore_errors=True)


def _nearest(copy: Path, folder: Path, name: str) -> Path | None:
    return next(
        (each for each in (folder, *folder.parents) if each.is_relative_to(copy) and (each / name).exists()), None
    )


def _python_edges(copy: Path, layers: list[Path]) -> Edges:
    """Without an `__init__.py` above it, `src/api` may be imported as `api` or as `src.api`. Each reading is tried."""
    readings = []
    for layer in layers:
        folders = [each for each in (layer, *layer.parents) if copy in each.parents]
        readings.append([each for each in folders if each.parent == copy or not (each.parent / "__init__.py").exists()])
    for source in list(copy.rglob("*.py")):  # grimp passes over a folder that has none
        for folder in source.parents:
            if copy in folder.parents:
                (folder / "__init__.py").touch()
    helper = str(Path(__file__).with_name("python_imports.py"))
    for level in range(max(map(len, readings), default=0)):
        packages = {str(tops[min(level, len(tops) - 1)]) for tops in readings if tops}
        # In a process of its own, since a package is found by its name, and ours could have taken that.
        found = json.loads(_output([sys.executable, "-I", helper, json.dumps(sys.path), *sorted(packages)], copy))
        yield from ((Path(path), Path(imported)) for path in found for imported in found[path])


def _script_edges(root: Path, copy: Path, layers: list[Path]) -> Edges:
    groups: dict[Path, list[str]] = {}
    for layer in layers:  # path aliases come from the nearest tsconfig.json
        base = _nearest(copy, layer, "tsconfig.json") or copy
        groups.setdefault(base, []).append(str(layer.relative_to(base)))
    for base, folders in groups.items():
        above = {each.relative_to(copy) for layer in layers for each in layer.parents if each.is_relative_to(copy)}
        for folder in above:
            if (root / folder / "node_modules").is_dir() and not (copy / folder / "node_modules").exists():
                (copy / folder / "node_modules").symlink_to(root / folder / "node_modules")
        path = ":".join(
            [*(f"{root / folder}/node_modules/.bin" for folder in sorted(above)), os.environ.get("PATH", "")]
        )
        for file, imports in _script_graph(base, folders, path).items():
            yield from ((base / file, Path(os.path.normpath(base / imported))) for imported in imports)


def _script_graph(base: Path, folders: list[str], path: str) -> dict[str, list[str]]:
    # Vite keeps the aliases in the second file.
    typed = [
        word
        for name in ("tsconfig.app.json", "tsconfig.json")
        if (base / name).exists()
        for word in ("--ts-config", name)
    ][:2]
    if cruiser := shutil.which("depcruise", path=path):
        options = ["--no-config", "--output-type", "json", "--exclude", "node_modules", *typed]
        modules = json.loads(_output([cruiser, *options, *folders], base))["modules"]
        return {module["source"]: [each["resolved"] for each in module["dependencies"]] for module in modules}
    if madge := shutil.which("madge", path=path):
        skipping = {kind: {"skipTypeImports": True} for kind in ("ts", "tsx")}
        (base / ".madgerc").write_text(json.dumps({"detectiveOptions": skipping}))
        options = ["--json", "--basedir", ".", "--extensions", ",".join(_SCRIPT_SUFFIXES), *typed]
        return dict(json.loads(_output([madge, *options, *folders], base)))
    raise HarnessError("JavaScript imports are read by madge or dependency-cruiser. Add one: npm i -D madge")


def _output(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=300)
    if done.returncode:
        cause = (done.stderr or done.stdout).strip().rpartition("\n")[2].replace(f"{folder}/", "")
        raise HarnessError(f"The imports could not be read: {cause}")
    return done.stdout
