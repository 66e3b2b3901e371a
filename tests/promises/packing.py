"""The project in `v0_2/` and its HOME, packed so that git and the hosts take no notice of them.

`files.json` has each file that git does not track, with its mode and time. `history.json` has each repository's
commits, for `git fast-import`. Whatever depends on the machine stands there as a placeholder.
"""

import base64
import contextlib
import json
import os
import re
import shutil
import sys
import sysconfig
import zlib
from pathlib import Path

import harness
from harness.test_bed.scratch import Scratch, fresh
from tests.promises.listings import LATEST
from tests.promises.stored import fingerprint

# Transcripts hold the folder's path, and cursors count their bytes. So every such folder is as long as this.
_FOLDER = "/@FOLDER@".ljust(56, "_")
_OURS_IN_GIT = (".git/harness/", ".git/hooks/pre-commit", ".git/info/exclude")
_SAMPLE = 256  # bytes at each end of what was read, by which a cursor knows its transcript


@contextlib.contextmanager
def empty_place():
    with fresh() as outer:
        yield Scratch(Path(f"{outer.folder}/".ljust(len(_FOLDER), "_")))


def pack(place):
    repositories = sorted(path.parent for path in place.folder.glob("*/.git"))
    tracked = {top / name for top in repositories for name in place.git("ls-files", "-z", cwd=top).split("\0")}
    paths = [path for top in (place.home, *repositories) for path in sorted(top.rglob("*")) if path not in tracked]
    cursors = {found for path in paths if path.name == "fold.json" for found in _offsets(path.read_text())}
    placeholders = _machine(place) | _samples(place, cursors)
    packed, first_names = {}, {}
    for path in filter(_is_kept, paths):
        name = _hide(str(path.relative_to(place.folder)), placeholders)
        first = first_names.setdefault(path.lstat().st_ino, name)
        packed[name] = _packed(path, placeholders) if first == name else {"hard link": first}
    histories = {top.name: place.git("fast-export", "main", cwd=top).split("\n") for top in repositories}
    write("files", packed)
    write("history", histories)


def unpack(place):
    """Put the packed project in place of a fresh one. Its launchers start today's code, as after an upgrade."""
    shutil.rmtree(place.project)
    for name, history in read("history").items():
        top = place.folder / name
        place.git("init", "--quiet", "--initial-branch=main", name, cwd=place.folder)
        place.run("git", "fast-import", "--quiet", stdin="\n".join(history), cwd=top).check_returncode()
        place.git("reset", "--quiet", "--hard", cwd=top)
    packed = read("files")
    placeholders = _machine(place)
    with_cursors = {name: file for name, file in packed.items() if name.endswith("/fold.json")}
    _write(place, {name: file for name, file in packed.items() if name not in with_cursors}, placeholders)
    cursors = {found for file in with_cursors.values() for found in _offsets(file["text"])}
    _write(place, with_cursors, placeholders | _samples(place, cursors))


def transcripts(place):
    return sorted(place.home.glob(".c*/**/*.jsonl"))  # .claude, .codex and .copilot


def read(name):
    return json.loads((LATEST / f"{name}.json").read_text(encoding="utf-8"))


def write(name, entries):
    """Write an object with one entry a line."""
    lines = [f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items()]
    (LATEST / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _is_kept(path):
    if path.is_dir() or path.suffix == ".sample":
        return False
    return ".git" not in path.parts or any(ours in str(path) for ours in _OURS_IN_GIT)


def _packed(path, placeholders):
    if path.is_symlink():
        return {"symlink": os.readlink(path)}
    facts = {"mode": f"{path.stat().st_mode & 0o777:o}", "modified": path.stat().st_mtime_ns}
    if path.suffix == ".sqlite":
        return facts | {"zlib": base64.b64encode(zlib.compress(path.read_bytes(), 9)).decode()}
    return facts | {"text": _hide(path.read_bytes().decode(), placeholders)}


def _write(place, packed, placeholders):
    for name, file in packed.items():
        path = place.folder / _fill(name, placeholders)
        path.parent.mkdir(parents=True, exist_ok=True)
        if "symlink" in file:
            path.symlink_to(file["symlink"])
        elif "hard link" in file:
            path.hardlink_to(place.folder / _fill(file["hard link"], placeholders))
        else:
            is_binary = "zlib" in file
            content = zlib.decompress(base64.b64decode(file["zlib"])) if is_binary else None
            path.write_bytes(content or _fill(file["text"], placeholders).encode())
            path.chmod(int(file["mode"], 8))
            os.utime(path, ns=(file["modified"], file["modified"]))


def _machine(place):
    repositories = sorted(path.parent for path in place.folder.glob("*/.git"))
    return {
        _FOLDER: str(place.folder),
        "@PYTHON@": sys.executable,
        "@LIBRARIES@": sysconfig.get_path("purelib"),
        "@ENVIRONMENT@": sys.prefix,
        "@CHECKOUT@": str(Path(harness.__file__).parents[1]),
    } | {f"@KEY of {top.name}@": fingerprint(os.fsencode(top)) for top in repositories}


def _offsets(text):
    return map(int, re.findall(r'"offset": ?([1-9]\d*)', text))


def _samples(place, offsets):
    """Return what a cursor at each of these offsets would hold of each transcript. That changes with the paths."""
    samples = {}
    for path in transcripts(place):
        content = path.read_bytes()
        for offset in offsets:
            if content[offset - 1 : offset] == b"\n":
                sample = content[:_SAMPLE] + content[offset - _SAMPLE : offset]
                samples[f"@SAMPLE of {path.relative_to(place.home)} at {offset}@"] = fingerprint(sample)
    return samples


def _hide(text, placeholders):
    for placeholder, value in placeholders.items():
        text = text.replace(value, placeholder)
    return text


def _fill(text, placeholders):
    for placeholder, value in placeholders.items():
        text = text.replace(placeholder, value)
    return text
