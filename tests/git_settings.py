"""Git as people have it: a config with every key that changes what git prints, and commits that are signed.

A test that uses the fixture `git_settings` runs once more under it.
"""

import os
import subprocess

import pytest

from tests.support import need

CONFIG = """
[color]
ui = always
diff = always
grep = always
status = always
branch = always
[commit]
gpgSign = true
verbose = true
[core]
quotepath = true
abbrev = 20
pager = false
[diff]
algorithm = patience
autoRefreshIndex = false
context = 0
dstPrefix = new/
external = false
interHunkContext = 9
mnemonicPrefix = true
noprefix = true
relative = true
renames = false
srcPrefix = old/
submodule = log
suppressBlankEmpty = true
[format]
pretty = oneline
[gpg]
format = ssh
[grep]
column = true
fullName = true
lineNumber = true
patternType = fixed
[i18n]
logOutputEncoding = ISO-8859-1
[log]
abbrevCommit = true
date = relative
decorate = full
follow = true
showRoot = false
showSignature = true
[status]
branch = true
renames = false
short = true
showStash = true
showUntrackedFiles = no
[submodule]
recurse = true
"""
_READING = ("diff", "log", "show", "status")


@pytest.fixture(params=["plain git", "configured git"])
def git_settings(request, bare, tmp_path, monkeypatch):
    """Give the config to commands, hooks and calls in this process. The test's own reading of git goes without."""
    if request.param == "plain git":
        return
    need("ssh-keygen")
    key = bare.folder / "signing-key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    config = f"{(bare.home / '.gitconfig').read_text()}\n[user]\nsigningKey = {key}\n{CONFIG}"
    for home in (bare.home, tmp_path):
        (home / ".gitconfig").write_text(config)
    run = bare.run

    def run_reading_plainly(*command, **options):
        if command[0] == "git" and command[1] in _READING:
            options["GIT_CONFIG_GLOBAL"] = os.devnull
        return run(*command, **options)

    monkeypatch.setattr(bare, "run", run_reading_plainly)
