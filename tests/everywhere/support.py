import json

from tests.support import check_hook_errors, context_of, refusal_of

GLOBAL = ".local/share/harness/global"


def fire(place, event, *level, host="claude", cwd=None, session="one", **fields):
    """Return a hook's reply."""
    payload = json.dumps({"session_id": session, "cwd": str(cwd or place.project), **fields})
    done = place.run(place.launchers / "harness-hook", host, event, *level, cwd=cwd, stdin=payload)
    assert (done.returncode, done.stderr) == (0, "")
    check_hook_errors(place)
    return json.loads(done.stdout or "{}")


def opening(place, **options):
    return context_of(fire(place, "session-start", source="startup", **options))


def before_shell(place, command, *level, **options):
    return fire(place, "pre-tool-use", *level, tool_name="Bash", tool_input={"command": command}, **options)


def refusal(place, command, *level, **options):
    return refusal_of(before_shell(place, command, *level, **options))


def ban_globally(place, command="touch"):
    return place.json("rule", "add", "--global", "--command", command, "--because", "my own reason")["id"]


def repository(place, path):
    folder = place.home / path
    folder.mkdir(parents=True)
    place.git("init", "--quiet", cwd=folder)
    return folder
