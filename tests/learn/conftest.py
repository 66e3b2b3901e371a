import pytest

from tests.support import Agent


def session(place, *refused, ran=(), host="claude"):
    """A whole session. Returns what Stop told the user."""
    agent = Agent(place, host)
    agent.prompt("Work on the cart")
    for command in ran:
        agent.log.shell(command)
    for command in refused:
        agent.log.shell(command, "", "refused")
    return agent.stop().get("systemMessage", "")


@pytest.fixture
def taught(shop):
    """P-001, for `npm install`, is pending."""
    session(shop, *["npm install"] * 3, ran=["npm install left-pad"])
    shop.harness("learn")
    return shop
