import http.client
import json
from urllib.parse import urlsplit

import pytest

from harness import api
from harness.web import app
from tests.support import rejected
from tests.web.support import Visitor, serving


def test_the_served_pass_rate_is_the_commands_and_needs_no_token(shop):
    shop.harness("log", "tdd", "--phase", "red", "--status", "pass")
    with serving(shop) as address:
        connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=30)
        connection.request("GET", "/pass-rate?skill=tdd&window=1h30m")
        served = json.load(connection.getresponse())
    assert served == shop.json("pass-rate", "tdd", "--window", "1h30m")


@pytest.mark.parametrize("given", ["", "wrong", "é"])
def test_without_the_token_every_route_gives_one_line(shop, given):
    application = app.create(api.open_project(shop.project))
    stranger = application.test_client()
    stranger.set_cookie("harness-80", given)
    routes = [rule.rule.replace("<int:number>", "1") for rule in application.url_map.iter_rules()]
    answers = [stranger.get(route, query_string={"token": given}) for route in routes if route != "/pass-rate"]
    line = "Open the address that `harness serve` printed in its terminal.\n"
    assert {(answer.status_code, answer.text) for answer in answers} == {(403, line)}
    assert not any("Set-Cookie" in answer.headers for answer in answers)


def test_a_token_opens_only_the_server_that_printed_it(shop, browser):
    shop.harness("remember", "The cache hid a bug")
    with serving(shop) as first, serving(shop) as second:
        one = Visitor(browser, first)
        browser.get(f"http://{urlsplit(second).netloc}/memory?{urlsplit(first).query}")
        assert one.text("body").startswith("Open the address")
        other = Visitor(browser, second)
        assert "The cache hid a bug" in other.open("/memory").text()
        assert "The cache hid a bug" in one.open("/memory").text()


def test_no_link_carries_the_token(client):
    token = client.application.config["TOKEN"]
    assert token not in client.get(f"/memory?token={token}").text


def test_a_port_in_use_is_named(shop):
    with serving(shop) as address:
        port = str(urlsplit(address).port)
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
