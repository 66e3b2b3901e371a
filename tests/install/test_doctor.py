import json

import pytest

from harness.test_bed.driver import NO_MODEL
from harness.test_bed.script import say
from harness.test_bed.stage import DRIVERS
from tests.support import Agent


def problems(place, **variables):
    done = place.attempt("doctor", "--json", **variables)
    report = json.loads(done.stdout)
    assert done.returncode == (1 if report["problems"] else 0)
    assert all(each["fix"] for each in report["problems"])
    return "\n".join(each["what"] for each in report["problems"])


def edit(place, path, old, new):
    place.put(path, (place.project / path).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("harm", "finding"),
    [
        (
            lambda p: edit(p, "constitution.md", "mcp_servers = []", 'mcp_servers = ["github"]'),
            "Behind the constitution",
        ),
        (lambda p: edit(p, "constitution.md", "disable", "disabel"), "Did you mean disable?"),
        (lambda p: (p.launchers / "harness-hook").unlink(), "harness-hook is missing"),
        (lambda p: edit(p, str(p.launchers / "harness"), "\npython=", "\npython=/gone"), "points nowhere"),
        (lambda p: (p.project / ".git/hooks/pre-commit").unlink(), "does not run the commit gate"),
        (lambda p: p.git("add", "--force", ".harness/state/installed.json"), "Git tracks personal files"),
        (lambda p: p.put(".harness/memory/decisions.jsonl", "{}\n\n{oops\n"), "do not parse: 3"),
        (lambda p: p.put(".harness/state/sessions/s/fold.json", "{"), "fold.json is corrupt"),
        (lambda p: edit(p, ".harness/scripts/lint-bans.sh", "exec", "true"), "lint-bans.sh has changed"),
        (lambda p: edit(p, ".git/hooks/pre-commit", "\n[", "\n# ["), "does not run the commit gate"),
        (lambda p: edit(p, str(p.launchers / "harness-hook"), "\npython=", "\npython=/gone"), "different environments"),
        (lambda p: next(p.home.rglob("scripts/lint-bans.sh")).unlink(), "lint-bans.sh is not approved"),
        (lambda p: p.harness("pause"), "paused"),
        (lambda p: p.run("rm", "-r", ".harness"), ".harness/ is missing"),
    ],
)
def test_each_fault_is_named(shop, harm, finding):
    for name in DRIVERS:
        (shop.folder / "bin" / name).unlink(missing_ok=True)
    assert finding not in problems(shop)
    harm(shop)
    assert finding in problems(shop)


def test_the_host_itself_is_asked(stage):
    place = stage.scratch
    place.harness("init", "--host", stage.host)
    driver = DRIVERS[stage.host](place)
    variables = driver.variables(NO_MODEL)
    assert "not trusted" in problems(place, **variables)
    driver.trust()
    assert "Never fired: SessionStart" in problems(place, **variables)
    driver.run("Hello", [say("Hi.")])
    text = place.harness("doctor", **variables)
    assert "| [harness] Memory of" in text
    assert "No problem found." in text
    lines = {line.split()[0]: line for line in text.split("\n") if line.startswith("  ")}
    assert "took" in lines["Stop"]
    assert "never fired" in lines["PreCompact"]
    spoilt = {"claude": ('"hooks": {', '"hooks": {"PreCompaction": [],'), "codex": ('"timeout": 3', '"timeout": 2')}
    edit(place, driver.hooks_file, *spoilt[stage.host])
    assert {"claude": "PreCompaction", "codex": "skipped in silence: session-end"}[stage.host] in problems(
        place, **variables
    )


def test_hook_errors_show_until_cleared(shop):
    shop.run("sh", "-c", Agent(shop).command("stop"), stdin="oops")
    (shop.folder / "bin/claude").unlink(missing_ok=True)
    (shop.folder / "bin/codex").unlink(missing_ok=True)
    assert "not a JSON object" in problems(shop)
    assert "not a JSON object" not in shop.attempt("doctor", "--clear").stdout
