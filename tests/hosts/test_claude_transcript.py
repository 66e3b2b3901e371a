import pytest

from tests.hosts.logs import begin, column, steps_of


@pytest.fixture
def log(tmp_path):
    return begin("claude", tmp_path)


def user(text, **more):
    return {"type": "user", "message": {"content": text}, **more}


def test_a_reply_of_several_rows_counts_once(log):
    for output in (1, 50, 50):
        usage = {"input_tokens": 900, "output_tokens": output}
        log.row({"type": "assistant", "message": {"id": "m", "content": [], "usage": usage}})
    assert column(log, "tokens", "spent") == [901, 49]


def test_a_repeated_row_counts_once(log):
    log.row(user("Go", uuid="u")).row(user("Go", uuid="u"))
    assert column(log, "prompt", "text") == ["Go"]


@pytest.mark.parametrize(
    "row",
    [
        user("<task-notification>done"),
        user("A summary", isCompactSummary=True),
        user("A caveat", isMeta=True),
        user("A subagent's task", isSidechain=True),
        user("<command-name>/model</command-name>"),
    ],
)
def test_what_the_person_did_not_ask_is_no_prompt(log, row):
    log.prompt("Go").row(row)
    assert column(log, "prompt", "text") == ["Go"]


def test_a_prompt_typed_while_the_agent_works(log):
    log.row({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Also this"}})
    assert column(log, "prompt", "text") == ["Also this"]


def test_the_models_name_keeps_its_window_mark(log):
    log.row({"type": "attachment", "attachment": {"type": "model", "identity": {"modelId": "opus[1m]"}}})
    assert column(log, "session", "model") == ["opus[1m]"]


def test_a_typed_skill_is_a_prompt_and_a_skill(log):
    log.row(user("<command-name>/ship</command-name><command-args>now</command-args>"))
    log.row(user("Base directory for this skill: /s/ship\n\nBody", isMeta=True))
    assert column(log, "prompt", "text") == ["/ship now"]
    assert column(log, "skill", "folder") == ["/s/ship"]


def test_the_docs_of_a_called_skill_may_stand_anywhere(log):
    log.tool("Skill", {"skill": "ship"})
    log.row(user("Base directory for this skill: /s/ship", isMeta=True))
    log.tool("Read", {"file_path": "/s/ship/checks.md"})
    assert column(log, "doc", "doc") == ["checks"]


def test_an_unknown_skill_is_not_found_and_not_loaded(log):
    log.tool("Skill", {"skill": "ship"}, "Unknown skill: ship", "failed")
    assert column(log, "call", "outcome") == ["not_found"]
    assert steps_of(log, "skill") == []


@pytest.mark.parametrize(
    ("tool", "arguments", "key", "value"),
    [
        ("Read", {"file_path": "/p/a.py", "limit": 5}, "partial", True),
        ("Grep", {"pattern": "x", "path": "/p"}, "searched", ["/p"]),
        ("Glob", {"pattern": "**/*"}, "acts", ["list"]),
        ("Glob", {"pattern": "**/*.py"}, "acts", ["search"]),
        ("NotebookEdit", {"notebook_path": "/p/a.ipynb"}, "edits", ["/p/a.ipynb"]),
        ("TaskCreate", {"subject": "Ship", "description": "Ship it all"}, "title_words", [3]),
        ("mcp__mail__send", {"path": "private"}, "summary", ""),
    ],
)
def test_what_a_tool_does(log, tool, arguments, key, value):
    assert column(log.tool(tool, arguments), "call", key) == [value]


def test_a_task_is_made_and_then_updated(log):
    log.tool("TaskCreate", {"subject": "Ship"}, toolUseResult={"task": {"id": "1"}})
    log.tool("TaskUpdate", {"taskId": 1, "status": "completed"})
    assert column(log, "plan", "items") == [{"1": ["Ship", "pending"]}, {"1": ["", "completed"]}]


def test_a_todo_list_replaces_the_plan(log):
    log.tool("TodoWrite", {"todos": [{"content": "Ship", "status": "pending"}]})
    assert column(log, "plan", "replace") == [True]


def test_the_host_names_a_quiet_commit(log):
    log.tool("Bash", {"command": "git commit -qm x"}, toolUseResult={"gitOperation": {"commit": {"sha": "abc1234"}}})
    assert column(log, "call", "commit") == ["abc1234"]
