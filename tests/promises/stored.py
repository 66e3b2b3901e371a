"""A project and its HOME as the released build wrote them, packed so that git and the hosts take no notice of them.

`released/history.txt` is the project's git history, for `git fast-import`. `released/files.json` has every other file
by its path. Whatever depends on the machine stands there as a placeholder, such as `@FOLDER@`.
"""

import json
import shutil
import sys
import sysconfig
from pathlib import Path

import harness
from tests.promises.listings import RELEASED

GONE = {"claude": "11111111-aaaa-4aaa-8aaa-111111111111", "codex": "22222222-bbbb-4bbb-8bbb-222222222222"}
KEPT = {"claude": "33333333-cccc-4ccc-8ccc-333333333333", "codex": "44444444-dddd-4ddd-8ddd-444444444444"}
_PRIME = 0xD6E8FEB86659FDB7


def transcript(place, session_id):
    return place.home / "transcripts" / f"{session_id}.jsonl"


def files():
    """Return the packed files: `text` and `executable` by path."""
    return json.loads((RELEASED / "files.json").read_text(encoding="utf-8"))


def pack(place):
    placeholders = _paths(place, Path(harness.__file__).parents[1]) | _cursors(place)
    tracked = {place.project / name for name in place.git("ls-files", "-z").split("\0")}
    paths = [path for top in (place.home, place.project) for path in top.rglob("*") if ".git" not in path.parts]
    packed = {}
    for path in sorted([*paths, place.project / ".git/hooks/pre-commit"]):
        if path.is_file() and path not in tracked:
            name = _hide(str(path.relative_to(place.folder)), placeholders)
            text = _hide(path.read_bytes().decode(errors="surrogateescape"), placeholders)
            packed[name] = {"executable": bool(path.stat().st_mode & 0o100), "text": text}
    (RELEASED / "files.json").write_text(json.dumps(packed, indent=1) + "\n")
    (RELEASED / "history.txt").write_text(place.git("fast-export", "main"), encoding="utf-8")


def unpack(place):
    """Put the stored project in place of a fresh one. Its launchers start today's code, as after an upgrade."""
    shutil.rmtree(place.project)
    place.project.mkdir()
    place.git("init", "--quiet", "--initial-branch=main")
    history = (RELEASED / "history.txt").read_text(encoding="utf-8")
    place.run("git", "fast-import", "--quiet", stdin=history).check_returncode()
    place.git("reset", "--quiet", "--hard")
    placeholders = _paths(place, _site_packages(place))
    packed = files()
    _write(place, {name: file for name, file in packed.items() if "/transcripts/" in name}, placeholders)
    _write(place, packed, placeholders | _cursors(place))


def _write(place, packed, placeholders):
    for name, file in packed.items():
        path = place.folder / _fill(name, placeholders)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_fill(file["text"], placeholders).encode(errors="surrogateescape"))
        path.chmod(0o755 if file["executable"] else 0o644)


def _site_packages(place):
    """Return one folder that holds harness and its libraries, as the environment of an installed release does."""
    folder = place.folder / "site-packages"
    folder.mkdir()
    (folder / "harness").symlink_to(Path(harness.__file__).parent)
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if library.name != "harness":
            (folder / library.name).symlink_to(library)
    return folder


def _paths(place, site_packages):
    return {
        "@FOLDER@": str(place.folder),
        "@PYTHON@": sys.executable,
        "@SITE_PACKAGES@": str(site_packages),
        "@ENVIRONMENT@": sys.prefix,
        "@PROJECT_KEY@": fingerprint(str(place.project).encode()),
    }


def _cursors(place):
    """A saved cursor holds its transcript's size and a sample of it, and both change with the paths in it."""
    placeholders = {}
    for host, session_id in KEPT.items():
        content = transcript(place, session_id).read_bytes()
        placeholders[f'"offset":@SIZE_{host}@'] = f'"offset":{len(content)}'
        placeholders[f"@SAMPLE_{host}@"] = fingerprint(content[:256] + content[-256:])
    return placeholders


def fingerprint(data):
    """The released build's, spelled out here so that a change to today's is noticed."""
    return f"{int.from_bytes(b'1' + data + bytes(16)) % _PRIME:016x}"


def _hide(text, placeholders):
    for placeholder, value in placeholders.items():
        text = text.replace(value, placeholder)
    return text


def _fill(text, placeholders):
    for placeholder, value in placeholders.items():
        text = text.replace(placeholder, value)
    return text
