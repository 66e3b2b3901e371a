import contextlib
import http.client
import json
import os
import re

from tests.learn.conftest import session
from tests.support import Agent, need

SCRIPT = "<script>document.title='RAN'</script>"


@contextlib.contextmanager
def serving(place):
    with place.start(
        [str(place.launchers / "harness"), "serve", "--port", "0"], place.project, place.variables
    ) as server:
        yield re.search(r"http://(127\.0\.0\.1:\d+)/", server.stdout.readline())[1]


def get(address, path, method="GET", **headers):
    connection = http.client.HTTPConnection(address, timeout=30)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_pass_rate_and_what_is_refused(shop):
    shop.harness("log", "tdd", "--phase", "red", "--status", "pass")
    with serving(shop) as address:
        assert json.loads(get(address, "/pass-rate?skill=tdd&window=1h30m")[1]) == shop.json(
            "pass-rate", "tdd", "--window", "1h30m"
        )
        assert [get(address, path)[0] for path in ("/pass-rate", "/pass-rate?skill=a&window=x", "/sessions/..")] == [
            400,
            400,
            404,
        ]
        assert get(address, "/", Host="127.0.0.1.example.com")[0] == 403 and get(address, "/", "POST")[0] == 405
        for path, advice in (("/", "import"), ("/memory", "remember"), ("/patterns", "learn")):
            assert f"harness {advice}" in get(address, path)[1]


def test_the_pages_in_a_browser(shop):
    need("chromium")
    agent = Agent(shop)
    agent.prompt(f"Fix {SCRIPT}")
    for _ in range(3):
        agent.log.shell(f'npm install "{SCRIPT}"', "", "refused").reply("a", 300_000)
    agent.log.compact(367_000, 4000).shell("cat .claude/skills/recall/SKILL.md")
    agent.stop()
    shop.harness("remember", f"Note {SCRIPT}", "--details", SCRIPT)
    shop.harness("learn")
    browser = [
        "chromium",
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    browser += ["--no-first-run", f"--user-data-dir={shop.folder}/browser", *["--no-sandbox"] * (os.geteuid() == 0)]
    with serving(shop) as address:
        for path, wanted in {
            "/": ["Fix &lt;script&gt;", "REAL", "[harness-skills: recall]", 'class="grade'],
            f"/sessions/{agent.id}": [
                'class="threshold"',
                'class="compaction"',
                "75% · 275,250",
                "refused",
                "There were no",
            ],
            "/memory?q=note": ["Note &lt;script&gt;"],
            "/skills": ["recall", "no data"],
            "/patterns": ["P-001", "npm install", "not applied"],
        }.items():
            page = shop.run(*browser, "--dump-dom", f"http://{address}{path}", TMPDIR="/tmp").stdout
            assert all(text in page for text in wanted), path
            assert "<script" not in page and not re.search(r'(src|href)="(https?:)?//', page)
        assert "prefers-color-scheme: dark" in get(address, "/static/style.css")[1]


def test_a_pattern_shows_its_overrides_before_and_after(shop):
    session(shop, *["npm install"] * 3)
    shop.harness("learn")
    shop.harness("learn", "approve", "P-001")
    session(shop, "npm install")
    with serving(shop) as address:
        assert re.findall(r'<td class="n">(.*)</td>', get(address, "/patterns")[1]) == ["3", "1"]
