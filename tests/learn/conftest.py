import json

import pytest

from tests.support import Agent


def session(place, *refused, ran=(), host="claude"):
    """Play a whole session, and return what Stop told the user."""
    agent = Agent(place, host)
    agent.prompt("Work on the cart")
    for command in ran:
        agent.log.shell(command)
    for command in refused:
        agent.log.shell(command, "", "refused")
    return agent.stop().get("systemMessage", "")


def submit(place, level, *options):
    place.harness("learn", "submit", "P-001", "--level", level, "--confidence", "0.9", *options)


def learning_file(place, name):
    return place.project / ".harness/learning" / name


def stored(place, name):
    return json.loads(learning_file(place, name).read_text())


@pytest.fixture
def taught(shop):
    """P-001, for `npm install`, is pending."""
    session(shop, *["npm install"] * 3, ran=["npm install left-pad"])
    shop.harness("learn")
    return shop


@pytest.fixture
def applied(taught):
    """P-001 is a reminder, committed at HEAD."""
    taught.harness("learn", "approve", "P-001")
    return taught
