"""Run as a script, with our `sys.path` as JSON and package folders: prints each file with the files that it imports."""

import json
import os
import sys


def _main(search_path: list[str], folders: list[str]) -> None:
    sys.path += search_path
    import grimp

    parents = {os.path.basename(folder): os.path.dirname(folder) for folder in folders}
    sys.path[:0] = parents.values()
    for name in parents:
        sys.modules.pop(name, None)
    graph = grimp.build_graph(*parents, exclude_type_checking_imports=True, cache_dir=None)

    def file_of(module: str) -> str:
        path = os.path.join(parents[module.partition(".")[0]], *module.split("."))
        return f"{path}/__init__.py" if os.path.isdir(path) else f"{path}.py"

    imports = {}
    for module in sorted(graph.modules):
        imported = graph.find_modules_directly_imported_by(module)
        imports[file_of(module)] = sorted(map(file_of, imported))
    print(json.dumps(imports))


if __name__ == "__main__":
    _main(json.loads(sys.argv[1]), sys.argv[2:])
