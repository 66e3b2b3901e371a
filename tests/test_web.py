import contextlib
import http.client
import json
import os
import re

import pytest

from harness import api
from harness.base import clock, steps
from harness.web import app, chart
from tests.support import Agent, need, plant, rejected

SCRIPT = "<script>document.title='RAN'</script>"


@contextlib.contextmanager
def serving(place):
    command = [str(place.launchers / "harness"), "serve", "--port", "0"]
    with place.start(command, place.project, place.variables) as server:
        yield re.search(r"http://(127\.0\.0\.1:\d+)/", server.stdout.readline())[1]


def in_a_browser(place, url):
    command = ["chromium", "--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={place.folder}/browser"]
    command += ["--disable-background-networking", "--disable-component-update"]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    return place.run(*command, "--dump-dom", url, TMPDIR="/tmp").stdout


def refuse_installs(place, times):
    agent = Agent(place)
    agent.prompt("Work on the cart")
    for _ in range(times):
        agent.log.shell("npm install", "", "refused")
    agent.stop()


def count_at(seconds, used):
    return steps.tokens(used) | {"ts": clock.stamp(1_700_000_000 + seconds)}


@pytest.fixture
def client(shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.home))
    return app.create(api.open_project(shop.project)).test_client()


@pytest.fixture
def busy_agent(shop):
    """A session, a note and a pattern, with markup in their text."""
    agent = Agent(shop)
    agent.prompt(f"Fix {SCRIPT}")
    for _ in range(3):
        agent.log.shell(f'npm install "{SCRIPT}"', "", "refused").reply("a", 300_000)
    agent.log.compact(367_000, 4000).shell("cat .claude/skills/recall/SKILL.md")
    agent.stop()
    shop.harness("remember", f"Note {SCRIPT}", "--details", SCRIPT)
    shop.harness("learn")
    return agent


def test_the_served_pass_rate_is_the_commands(shop):
    shop.harness("log", "tdd", "--phase", "red", "--status", "pass")
    with serving(shop) as address:
        connection = http.client.HTTPConnection(address, timeout=30)
        connection.request("GET", "/pass-rate?skill=tdd&window=1h30m")
        served = json.load(connection.getresponse())
    assert served == shop.json("pass-rate", "tdd", "--window", "1h30m")


def test_a_port_in_use_is_named(shop):
    with serving(shop) as address:
        port = address.partition(":")[2]
        assert f"Port {port} cannot be used (Address already in use)" in rejected(shop, "serve", "--port", port)


@pytest.mark.parametrize(
    ("path", "status"),
    [("/pass-rate?skill=a&window=x", 400), ("/skills?window=x", 400), ("/sessions/..", 404), ("/nope", 404)],
)
def test_a_wrong_request_is_refused(client, path, status):
    assert client.get(path).status_code == status


def test_an_error_of_pass_rate_is_json(client):
    response = client.get("/pass-rate")
    assert response.status_code == 400
    assert response.json == {"error": "The parameter `skill` is missing."}


def test_another_host_name_is_refused(client):
    assert client.get("/", headers={"Host": "127.0.0.1.example.com"}).status_code == 403


def test_nothing_can_be_posted(client):
    assert client.post("/").status_code == 405


def test_outside_content_is_forbidden(client):
    assert client.get("/").headers["Content-Security-Policy"].startswith("default-src 'none';")


@pytest.mark.parametrize(("path", "command"), [("/", "import"), ("/memory", "remember"), ("/patterns", "learn")])
def test_an_empty_page_names_the_command_that_fills_it(client, path, command):
    assert f"harness {command}" in client.get(path).text


def test_there_is_a_dark_style(client):
    assert "prefers-color-scheme: dark" in client.get("/static/style.css").text


def test_the_51st_session_is_on_the_second_page(shop, client):
    for number in range(51):
        shop.put(f".harness/state/sessions/s{number}/audit.jsonl", "")
    assert 'href="?page=2"' in client.get("/").text
    assert client.get("/?page=2").text.count('href="/sessions/') == 1


def test_an_entry_is_found_by_its_id(shop, client):
    entry_id = plant(shop, "observation", "Carts expire")
    assert "Carts expire" in client.get(f"/memory?q={entry_id}").text


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("/", ["Fix &lt;script&gt;", "REAL", "[harness-skills: recall]", 'class="grade']),
        (
            "/sessions/{id}",
            ['class="threshold"', 'class="compaction"', "75% · 275,250", "refused", "for working habits"],
        ),
        ("/memory?q=note", ["Note &lt;script&gt;"]),
        ("/skills", ["recall", "no data"]),
        ("/patterns", ["P-001", "npm install", "not applied"]),
    ],
)
def test_a_browser_shows_stored_text_as_text(shop, busy_agent, path, wanted):
    need("chromium")
    with serving(shop) as address:
        page = in_a_browser(shop, f"http://{address}{path.format(id=busy_agent.id)}")
    assert [text for text in wanted if text not in page] == []
    assert "<script" not in page
    assert not re.search(r'(src|href)="(https?:)?//', page)


def test_a_pattern_shows_its_overrides_before_and_after(shop, client):
    refuse_installs(shop, 3)
    shop.harness("learn")
    shop.harness("learn", "approve", "P-001")
    refuse_installs(shop, 1)
    assert re.findall(r'<td class="n">(.*)</td>', client.get("/patterns").text) == ["3", "1"]


def test_steps_without_a_count_have_no_chart():
    assert chart.layout([steps.prompt("Fix the cart"), count_at(0, None)], 1000, [50]) is None


def test_a_chart_without_a_limit_has_no_thresholds():
    assert chart.layout([count_at(0, 10)], None, [50])["levels"] == []


def test_a_long_sessions_chart_is_thinned_and_keeps_its_peak():
    counts = [count_at(second, 10) for second in range(1200)]
    counts[777] = count_at(777, 999)
    shown = [used for _, _, used in chart.layout(counts, 1000, [])["points"]]
    assert len(shown) == 600
    assert max(shown) == 999
