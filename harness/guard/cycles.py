"""Import cycles and imports against the order of layers.

Python is read by grimp, and JavaScript and TypeScript by madge or dependency-cruiser.
"""

import glob
import graphlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.base import HarnessError, globs
from harness.guard import checkout_copy, tools
from harness.project import Project, git

_MOST_CYCLES = 20
_SCRIPT_SUFFIXES = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
_TIMEOUT = 300
NO_SCRIPT_READER = "Neither madge nor dependency-cruiser is installed, so JavaScript imports are not checked."
Graph = dict[str, list[str]]
Imports = dict[Path, set[Path]]  # each file that a tool has read, also one that imports nothing


def violations(project: Project, flow: list[str], *, staged: bool = True) -> tuple[list[str], list[str]]:
    """Return a line for each import of a higher layer and each cycle that touches a layer, and what was not read."""
    layers = [os.path.normpath(folder) for folder in flow]
    for layer in layers:
        if not os.path.isdir(f"{project.root}/{layer}") and not git.paths(project.root, "ls-files", "--", f"{layer}/"):
            raise HarnessError(f"dependency_flow names {layer}, which is not a folder of the project.")
    unread: list[str] = []
    graph = _read_graph(project, layers, staged=staged, unread=unread)
    found = []
    for path, imports in graph.items():
        own = _layer_of(path, layers)
        for imported in imports:
            other = _layer_of(imported, layers)
            if own and other and layers.index(other) < layers.index(own):
                found.append(f"{path} imports {imported}, but {own} is below {other} in dependency_flow")
    for cycle in _cycles(graph):
        if any(_layer_of(path, layers) for path in cycle):
            found.append(f"import cycle: {' -> '.join(cycle)}")
    return found, list(dict.fromkeys(unread))


def _layer_of(path: str, layers: list[str]) -> str:
    """Return the innermost layer that holds the path, or an empty string."""
    return max((layer for layer in layers if globs.matches(layer, path)), key=len, default="")


def _cycles(graph: Graph) -> list[list[str]]:
    remaining = {path: list(imports) for path, imports in graph.items()}
    found: list[list[str]] = []
    while len(found) < _MOST_CYCLES:
        try:
            graphlib.TopologicalSorter(remaining).prepare()
            break
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            found.append(cycle)
            remaining[cycle[0]].remove(cycle[1])  # so that the next try finds another
    return found


def _read_graph(project: Project, layers: list[str], *, staged: bool, unread: list[str]) -> Graph:
    """Return each file with those that it imports. A copy is read, so that it is the commit and not the work tree."""
    with tempfile.TemporaryDirectory() as folder:
        copy = _copy_sources(project, Path(folder).resolve(), staged=staged)
        python_layers = [copy / layer for layer in layers if _holds(copy / layer, "py")]
        script_layers = []
        for layer in layers:
            place = copy / layer
            has_only_static_files = place in python_layers and not _nearest_with(copy, place, "package.json")
            if _holds(place, *_SCRIPT_SUFFIXES) and not has_only_static_files:  # those need no JavaScript tool
                script_layers.append(place)
            elif place not in python_layers:
                unread.append(f"{layer} has no Python, JavaScript or TypeScript here, so its imports are not checked.")
        imports = _python_imports(copy, python_layers, unread) | _script_imports(project, copy, script_layers, unread)
    return {
        os.path.relpath(path, copy): sorted(os.path.relpath(each, copy) for each in imports[path] - {path})
        for path in sorted(imports)
    }


def _passed_over(tool: str, copy: Path, layers: list[Path], suffixes: tuple[str, ...], imports: Imports) -> list[str]:
    """Name each kind of a layer's files of which the tool has read none. It exits 0 all the same."""
    return [
        f"{tool} read none of the .{suffix} files in {layer.relative_to(copy)}, so their imports are not checked."
        for layer in layers
        for suffix in suffixes
        if (sources := set(layer.rglob(f"*.{suffix}"))) and sources.isdisjoint(imports)
    ]


def _holds(folder: Path, *suffixes: str) -> bool:
    return any(any(folder.rglob(f"*.{suffix}")) for suffix in suffixes)


def _copy_sources(project: Project, folder: Path, *, staged: bool) -> Path:
    """Return the project's root in a copy that has no symlink, through which a reader could write to the original."""
    inside = project.subfolder.removeprefix("/") if project.top else ""
    patterns = [os.path.join(glob.escape(inside), f"*.{suffix}") for suffix in ("py", "json", *_SCRIPT_SUFFIXES)]
    if project.top:
        checkout_copy.fill(Path(project.top), folder, *patterns, staged=staged)
    for link in [path for path in folder.rglob("*") if path.is_symlink()]:
        target = link.resolve() if link.is_file() else None
        link.unlink()
        if target:
            shutil.copyfile(target, link)
    return folder / inside


def _nearest_with(copy: Path, folder: Path, name: str) -> Path | None:
    return next((each for each in tools.upwards(folder, copy) if (each / name).exists()), None)


def _python_imports(copy: Path, layers: list[Path], unread: list[str]) -> Imports:
    """Return the imports under each reading of where the layers' top packages are."""
    readings = []
    for layer in layers:  # with no `__init__.py` above it, `src/api` may be `api` or `src.api`
        folders = tools.upwards(layer, copy)[:-1]
        if tops := [each for each in folders if each.parent == copy or not (each.parent / "__init__.py").exists()]:
            readings.append(tops)
    for source in list(copy.rglob("*.py")):
        for folder in tools.upwards(source.parent, copy)[:-1]:
            (folder / "__init__.py").touch()  # grimp passes over a folder that has none
    helper = str(Path(__file__).with_name("python_imports.py"))
    found: Imports = {}
    for level in range(max(map(len, readings), default=0)):
        packages = {str(tops[min(level, len(tops) - 1)]) for tops in readings}
        # In a process of its own, since a package is found by its name, and ours could have taken that.
        command = [sys.executable, "-I", helper, json.dumps(sys.path), *sorted(packages)]
        graph, unparsed = json.loads(_output(command, copy))
        for path in unparsed:
            unread.append(f"{os.path.relpath(path, copy)} does not parse, so its imports are not checked.")
        for path, imports in graph.items():
            found.setdefault(Path(path), set()).update(map(Path, imports))
    unread += _passed_over("grimp", copy, layers, ("py",), found)
    return found


def _script_imports(project: Project, copy: Path, layers: list[Path], unread: list[str]) -> Imports:
    if not layers:
        return {}
    search_path = _link_node_modules(project, copy, layers)
    if program := shutil.which("depcruise", path=search_path):
        tool, read_graph = "dependency-cruiser", _cruiser_graph
    elif program := shutil.which("madge", path=search_path):
        tool, read_graph = "madge", _madge_graph
    else:
        unread.append(NO_SCRIPT_READER)
        return {}
    by_base: dict[Path, list[str]] = {}
    for layer in layers:
        base = _nearest_with(copy, layer, "tsconfig.json") or copy  # path aliases come from there
        by_base.setdefault(base, []).append(str(layer.relative_to(base)))
    found: Imports = {}
    for base, folders in by_base.items():
        # Vite keeps the aliases in the first of these.
        configs = [name for name in ("tsconfig.app.json", "tsconfig.json") if (base / name).exists()]
        arguments = ["--ts-config", configs[0], *folders] if configs else folders
        for path, imports in read_graph(program, base, arguments).items():
            source, *imported = (Path(os.path.normpath(base / each)) for each in (path, *imports))
            found.setdefault(source, set()).update(imported)
    unread += _passed_over(tool, copy, layers, _SCRIPT_SUFFIXES, found)
    return found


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


def _cruiser_graph(program: str, base: Path, arguments: list[str]) -> Graph:
    options = ["--no-config", "--output-type", "json", "--exclude", "node_modules"]
    modules = json.loads(_output([program, *options, *arguments], base))["modules"]
    return {
        module["source"]: [each["resolved"] for each in module["dependencies"]]
        for module in modules
        if module.get("followable", True)  # else it only knows of the file, from another's import
    }


def _madge_graph(program: str, base: Path, arguments: list[str]) -> Graph:
    skipping = {kind: {"skipTypeImports": True} for kind in ("ts", "tsx")}
    (base / ".madgerc").write_text(json.dumps({"detectiveOptions": skipping}))
    options = ["--json", "--basedir", ".", "--extensions", ",".join(_SCRIPT_SUFFIXES)]
    graph: Graph = json.loads(_output([program, *options, *arguments], base))
    return graph


def _output(command: list[str], folder: Path) -> str:
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=_TIMEOUT
    )
    if done.returncode:
        cause = (done.stderr or done.stdout).strip().rpartition("\n")[2].replace(f"{folder}/", "")
        raise HarnessError(f"The imports could not be read: {cause}")
    return done.stdout
