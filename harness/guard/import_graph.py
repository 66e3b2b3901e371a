"""Which file imports which, by grimp for Python, and by madge or dependency-cruiser for JavaScript and TypeScript."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.base.errors import HarnessError
from harness.guard import tools
from harness.project import git
from harness.project.paths import Project

_SCRIPT_SUFFIXES = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
_TIMEOUT = 300
NO_SCRIPT_READER = "Neither madge nor dependency-cruiser is installed, so JavaScript imports are not checked."
Edges = Iterator[tuple[Path, Path]]
Graph = dict[str, list[str]]


def read(project: Project, layers: list[str], *, staged: bool, tell: Callable[[str], None] | None = None) -> Graph:
    """Return each file with those that it imports. A copy is read, so that it is the commit and not the work tree."""
    unread: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve()
        _copy_sources(project, copy, staged=staged)
        places = [copy / layer for layer in layers]
        python_layers = [place for place in places if _holds(place, "py")]
        script_layers = [place for place in places if _is_script_layer(copy, place)]
        edges = set(_python_edges(copy, python_layers, unread))
        edges.update(_script_edges(project, copy, script_layers, unread))
    if tell:
        for remark in dict.fromkeys(unread):
            tell(remark)
    graph: Graph = {}
    for path, imported in sorted(edges):
        if path != imported:
            graph.setdefault(os.path.relpath(path, copy), []).append(os.path.relpath(imported, copy))
    return graph


def _holds(folder: Path, *suffixes: str) -> bool:
    return any(any(folder.rglob(f"*.{suffix}")) for suffix in suffixes)


def _is_script_layer(copy: Path, layer: Path) -> bool:
    if not _holds(layer, *_SCRIPT_SUFFIXES):
        return False
    # A Python layer's static files need no JavaScript tool.
    return _nearest_with(copy, layer, "package.json") is not None or not _holds(layer, "py")


def _copy_sources(project: Project, copy: Path, *, staged: bool) -> None:
    patterns = [f"*.{suffix}" for suffix in ("py", "json", *_SCRIPT_SUFFIXES)]
    if not staged:
        paths = git.paths(project.root, "ls-files", "--cached", "--others", "--exclude-standard", *patterns)
        _copy_files(Path(project.root), copy, paths)
        return
    paths = git.paths(project.root, "ls-files", "--cached", *patterns)
    with tempfile.TemporaryDirectory() as export:
        git.run(project.root, "checkout-index", "-z", "--stdin", f"--prefix={export}/", stdin="\0".join(paths))
        _copy_files(Path(export, os.path.relpath(project.root, project.top)), copy, paths)


def _copy_files(source: Path, target: Path, paths: list[str]) -> None:
    for path in paths:
        if (source / path).is_file():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / path, target / path)


def _folders_below(copy: Path, folder: Path) -> list[Path]:
    """Return the folder and its parents, innermost first, up to but without the copy itself."""
    return [each for each in (folder, *folder.parents) if copy in each.parents]


def _nearest_with(copy: Path, folder: Path, name: str) -> Path | None:
    for each in (*_folders_below(copy, folder), copy):
        if (each / name).exists():
            return each
    return None


def _python_edges(copy: Path, layers: list[Path], unread: list[str]) -> Edges:
    """Yield the imports under each reading of where the layers' top packages are."""
    readings = [tops for layer in layers if (tops := _possible_top_packages(copy, layer))]
    _make_packages(copy)
    helper = str(Path(__file__).with_name("python_imports.py"))
    for level in range(max(map(len, readings), default=0)):
        packages = {str(tops[min(level, len(tops) - 1)]) for tops in readings}
        # In a process of its own, since a package is found by its name, and ours could have taken that.
        command = [sys.executable, "-I", helper, json.dumps(sys.path), *sorted(packages)]
        graph, unparsed = json.loads(_output(command, copy))
        unread.extend(
            f"{os.path.relpath(path, copy)} does not parse, so its imports are not checked." for path in unparsed
        )
        for path, imports in graph.items():
            for imported in imports:
                yield Path(path), Path(imported)


def _possible_top_packages(copy: Path, layer: Path) -> list[Path]:
    """Return where imports may start. With no `__init__.py` above it, `src/api` may be `api` or `src.api`."""
    folders = _folders_below(copy, layer)
    return [each for each in folders if each.parent == copy or not (each.parent / "__init__.py").exists()]


def _make_packages(copy: Path) -> None:
    """Give each folder of sources an `__init__.py`, since grimp passes over one that has none."""
    for source in list(copy.rglob("*.py")):
        for folder in _folders_below(copy, source.parent):
            (folder / "__init__.py").touch()


def _script_edges(project: Project, copy: Path, layers: list[Path], unread: list[str]) -> Edges:
    search_path = _link_node_modules(project, copy, layers)
    by_base: dict[Path, list[str]] = {}
    for layer in layers:
        base = _nearest_with(copy, layer, "tsconfig.json") or copy  # path aliases come from there
        by_base.setdefault(base, []).append(str(layer.relative_to(base)))
    for base, folders in by_base.items():
        for path, imports in _script_graph(base, folders, search_path, unread).items():
            for imported in imports:
                yield base / path, Path(os.path.normpath(base / imported))


def _link_node_modules(project: Project, copy: Path, layers: list[Path]) -> str:
    """Link the packages installed above the layers into the copy, and return a PATH that has their programs."""
    above = {each.relative_to(copy) for layer in layers for each in layer.parents if each.is_relative_to(copy)}
    search_path = []
    for folder in sorted(above):
        link = copy / folder / "node_modules"
        for checkout in (project.root, project.main):  # a new worktree has none of its own
            installed = Path(checkout, folder, "node_modules")
            if installed.is_dir() and not link.exists():
                link.symlink_to(installed)
        search_path.append(f"{link}/.bin")
    search_path.append(tools.search_path(project, Path(project.root)))
    return ":".join(search_path)


def _script_graph(base: Path, folders: list[str], search_path: str, unread: list[str]) -> Graph:
    if cruiser := shutil.which("depcruise", path=search_path):
        return _cruiser_graph(cruiser, base, folders)
    if madge := shutil.which("madge", path=search_path):
        return _madge_graph(madge, base, folders)
    unread.append(NO_SCRIPT_READER)
    return {}


def _cruiser_graph(program: str, base: Path, folders: list[str]) -> Graph:
    options = ["--no-config", "--output-type", "json", "--exclude", "node_modules", *_typescript_options(base)]
    modules = json.loads(_output([program, *options, *folders], base))["modules"]
    return {module["source"]: [each["resolved"] for each in module["dependencies"]] for module in modules}


def _madge_graph(program: str, base: Path, folders: list[str]) -> Graph:
    skipping = {kind: {"skipTypeImports": True} for kind in ("ts", "tsx")}
    (base / ".madgerc").write_text(json.dumps({"detectiveOptions": skipping}))
    options = ["--json", "--basedir", ".", "--extensions", ",".join(_SCRIPT_SUFFIXES), *_typescript_options(base)]
    graph: Graph = json.loads(_output([program, *options, *folders], base))
    return graph


def _typescript_options(base: Path) -> list[str]:
    for name in ("tsconfig.app.json", "tsconfig.json"):  # Vite keeps the aliases in the first
        if (base / name).exists():
            return ["--ts-config", name]
    return []


def _output(command: list[str], folder: Path) -> str:
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=_TIMEOUT
    )
    if done.returncode:
        last_line = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        cause = last_line.replace(f"{folder}/", "")
        raise HarnessError(f"The imports could not be read: {cause}")
    return done.stdout
