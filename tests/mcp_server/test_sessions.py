from harness import api
from tests.support import Agent, age_flag, plant, stored_rows


def announced(agent, call_id="call-1", tool="mcp__harness__recall"):
    """Fire the hook as the host does before a call, and return what the host then tells the server."""
    agent.fire("pre-tool-use", tool_name=tool, tool_input={}, tool_use_id=call_id)
    return {"claudecode/toolUseId": call_id}


def tickets_of(place):
    names = [flag["name"] for flag in stored_rows(place, "flags")]
    return [name.removeprefix("ticket-") for name in names if name.startswith("ticket-")]


def test_sessions_at_work_together_each_get_their_own_call(client, shop, monkeypatch):
    first, second = Agent(shop), Agent(shop)
    first.start()
    second.start()
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", first.id)
    calls = {first.id: announced(first, "call-1"), second.id: announced(second, "call-2")}
    for session_id, meta in calls.items():
        client.call("remember", text=session_id, meta=meta)
    notes = api.notes(api.open_project(shop.project))
    assert {note["summary"]: note["session"] for note in notes} == {first.id: first.id, second.id: second.id}
    assert tickets_of(shop) == []


def test_the_caps_are_shared_with_the_command_line_and_renew_at_a_compaction(client, shop):
    agent = Agent(shop, "codex")
    agent.start()
    notes = [plant(shop, "observation", f"Note {number}", details=f"BODY-{number}") for number in range(4)]
    agent.harness("recall", *notes[:3])
    assert "3 fetches" in client.refusal("recall", query=notes[3], meta={"sessionId": agent.id})
    agent.start("compact")
    assert "BODY-3" in client.call("recall", query=notes[3], meta={"sessionId": agent.id})


def test_a_session_that_moved_into_a_worktree_hands_off_on_that_branch(client, shop):
    agent = Agent(shop, cwd=shop.worktree("fix/cents"))
    agent.start()
    assert "feature=cents" in client.call("handoff", focus="Cents", next_step="Convert", meta=announced(agent))


def test_a_host_whose_hooks_are_not_approved_keeps_its_id_and_its_caps_across_a_handoff(client, shop):
    meta = {"sessionId": "unseen"}
    notes = [plant(shop, "observation", f"Note {number}") for number in range(4)]
    client.call("recall", query=" ".join(notes[:3]), meta=meta)
    client.call("handoff", focus="Cents", next_step="Convert", meta=meta)
    assert "3 fetches" in client.refusal("recall", query=notes[3], meta=meta)
    assert [each["id"] for each in shop.json("sessions")] == ["unseen"]


def test_other_tools_leave_no_ticket_and_an_unused_one_goes(shop):
    agent = Agent(shop)
    announced(agent, "refused-by-the-user")
    age_flag(shop, "", "ticket-refused-by-the-user", 2 * 86400)
    announced(agent, "foreign", "mcp__mail__send")
    announced(agent, "")
    announced(agent, "ours", "mcp__memory__session_log")
    assert tickets_of(shop) == ["ours"]
