"""A clone's checkouts, and the files that change when its branches do. None of this runs git."""

import os

from harness.base import files
from harness.memory import places
from harness.project.paths import Project


def name_of(project: Project) -> str:
    """Return git's name for the worktree, or "" for the main checkout."""
    return "" if project.git_dir == project.common_dir else os.path.basename(project.git_dir)


def by_name(project: Project) -> dict[str, Project]:
    """Return the project in each checkout that still exists."""
    found = {"": Project(project.main), name_of(project): project}
    if not project.common_dir:
        return found
    for name in files.names(f"{project.common_dir}/worktrees"):
        folder = f"{project.common_dir}/worktrees/{name}"
        link = os.path.normpath(os.path.join(folder, files.read_text(f"{folder}/gitdir").strip()))
        if os.path.isfile(link):
            found.setdefault(name, Project(os.path.dirname(link) + project.root.removeprefix(project.top)))
    return found


def watched(project: Project) -> list[str]:
    """Return the paths that change with any branch or any checkout's shared file. Git renames a ref into its folder."""
    paths = [places.strays_flag(project)]
    for checkout in by_name(project).values():
        paths.append(places.shared_file(checkout))
        if checkout.git_dir:
            paths += [f"{checkout.git_dir}/HEAD", f"{checkout.git_dir}/reftable"]
    if project.common_dir:
        paths += [f"{project.common_dir}/packed-refs", f"{project.common_dir}/reftable"]
        for refs in ("heads", "remotes"):
            paths += [folder for folder, _, _ in os.walk(f"{project.common_dir}/refs/{refs}")]
    return paths
