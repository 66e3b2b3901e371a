import http.client
import json

import pytest

from tests.support import rejected
from tests.web.support import serving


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
