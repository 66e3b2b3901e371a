import json
import os
import pty
import subprocess
import sys
import tomllib

FOREIGN = {"hooks": [{"type": "command", "command": "./other-tool"}]}


def settings(place, path=".claude/settings.json"):
    text = (place.project / path).read_text()
    return tomllib.loads(text) if path.endswith(".toml") else json.loads(text)


def type_answers(place, answers, *arguments):
    """Run a command at a terminal, and return its exit code."""
    ours, theirs = pty.openpty()
    os.write(ours, answers.encode())
    command = [sys.executable, "-m", "harness", *arguments]
    done = subprocess.run(command, cwd=place.project, env=place.variables, stdin=theirs, stdout=theirs, timeout=60)
    os.close(ours)
    os.close(theirs)
    return done.returncode
