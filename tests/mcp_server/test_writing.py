import os

from harness import api
from tests.support import Agent, tree

SECRET = "ghp_" + "a1B2c3D4e5" * 4


def project_of(place):
    return api.open_project(place.project)


def saved(place, text, **options):
    return api.remember(project_of(place), None, text, **options)["entry"]["id"]


def notes_of(place):
    return api.notes(project_of(place))


def test_a_decision_is_personal_until_the_user_shares_it_as_told(client, shop):
    told = client.call("remember", text="Prices are cents", kind="Decision")
    assert shop.git("status", "--porcelain") == ""
    shop.harness(*told.split("`")[1].split()[1:])
    assert "Prices are cents" in (shop.project / ".harness/memory/decisions.jsonl").read_text()


def test_superseding_a_shared_decision_leaves_the_committed_file_alone(client, shop):
    earlier = saved(shop, "Prices are floats", kind="decision")
    shop.commit("Decide")
    client.call("remember", text="Prices are cents", kind="decision", supersedes=earlier)
    assert shop.git("status", "--porcelain") == ""
    assert [note["summary"] for note in notes_of(shop)] == ["Prices are cents"]


def test_a_standing_instruction_can_be_neither_made_nor_superseded(client, shop):
    order = saved(shop, "Never push", always=True)
    assert "standing instruction" in client.refusal("remember", text="Push freely", supersedes=order[-8:])
    for argument in ("always", "global", "personal"):
        assert f"no argument `{argument}`" in client.refusal("remember", text="Push freely", **{argument: True})
    assert [note["summary"] for note in notes_of(shop)] == ["Never push"]


def test_no_tool_stores_or_repeats_a_secret(client, shop):
    told = [
        client.call("remember", text=f"The token is {SECRET}", details=SECRET, tags=[SECRET], feature=SECRET),
        client.call("handoff", focus=SECRET, next_step=SECRET, decisions=[SECRET], problems=[SECRET], files=[SECRET]),
        client.call("session_log", skill=SECRET, phase=SECRET, final_status="pass", message=SECRET),
        client.refusal("remember", text="A note", tags=SECRET),
        client.refusal("remember", text="A note", supersedes=SECRET),
        client.call("search", query=f"token {SECRET}"),
    ]
    assert "looked like a secret" in told[0]
    assert SECRET.lower() not in str(told).lower()
    assert SECRET.lower() not in str(tree(shop.project)).lower()


def test_a_wrong_call_names_its_cause_and_saves_nothing(client, shop):
    assert "64 KB" in client.refusal("remember", text="word " * 20_000)
    assert "empty" in client.refusal("remember", text=" ")
    assert "'text' is a required" in client.refusal("remember")
    assert "`kind`: 'rule' is not one of" in client.refusal("remember", text="A note", kind="rule")
    assert "`next_step` must not be empty" in client.refusal("handoff", focus="Work", next_step="")
    assert "`duration_ms`" in client.refusal("session_log", skill="a", phase="b", final_status="ok", duration_ms=-1)
    assert api.browse(project_of(shop)) == []


def test_files_are_names_within_the_project(client, shop):
    for outside in (str(shop.home), "../home", "src/../../home", "~/notes", "{src,..}/*"):
        assert "outside the project" in client.refusal("remember", text="A note", files=[outside])
    client.call("remember", text="A note", files=[str(shop.project / "src/cart.py"), "./src/*.py"], details=None)
    assert [note["files"] for note in notes_of(shop)] == [["src/cart.py", "src/*.py"]]


def test_control_codes_in_a_call_do_not_spoil_memory(client, shop):
    client.call("remember", text="A\0 \x1b[2Jnote", feature="\0", files=["sr\0c/*.py"])
    assert "A [2Jnote" in Agent(shop).start()


def test_outcomes_feed_the_pass_rate_whatever_project_root_says(client, shop):
    elsewhere = shop.folder / "elsewhere"
    elsewhere.mkdir()
    for status in ("pass", "OK", "fail", "skip"):
        outcome = {"final_status": status, "duration_ms": 12.4, "project_root": str(elsewhere)}
        client.call("session_log", skill="tdd", phase="red", **outcome)
    assert "tdd: 2 / 3" in shop.harness("pass-rate", "tdd")
    assert os.listdir(elsewhere) == []


def test_a_handoff_without_hooks_takes_over_from_a_hosts_older_work(client, shop):
    earlier = Agent(shop)
    earlier.prompt("Fix the VAT rate")
    client.call("handoff", focus="Move prices to cents", next_step="Convert the tax table")
    told = Agent(shop, "codex").start()
    assert "last session on this branch (another host, " in told
    assert "## Next step\nConvert the tax table" in told
    assert "Move prices to cents" in shop.harness("sessions")
    assert shop.git("status", "--porcelain") == ""
