import json
import pkgutil
import re
import sys
from pathlib import Path

import pytest

from harness import api, hosts
from tests.support import Agent, configure, plant, rejected, stored_rows, tree

PAGE = Path(__file__).parents[1] / "docs/api.md"


@pytest.fixture
def project(shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.home))
    monkeypatch.setenv("TMPDIR", shop.variables["TMPDIR"])
    return api.open_project(shop.project)


@pytest.fixture
def worker(shop):
    agent = Agent(shop)
    agent.prompt("Fix the cart total")
    agent.stop()
    return agent


@pytest.fixture
def session(project, worker):
    return api.find_session(project, worker.id)


@pytest.fixture
def four_ids(shop):
    return [plant(shop, "observation", f"Cart note {number}") for number in range(4)]


def ids_in(result):
    return [entry["id"] for entry in result["entries"]]


def damage_decisions(shop):
    shop.put(".harness/memory/decisions.jsonl", "<<<<<<< HEAD\n")
    return ".harness/memory/decisions.jsonl:1: skipped, as it is not one JSON object."


def test_the_example_in_the_docs_runs(shop, worker):
    example = re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
    done = shop.run(sys.executable, "-c", example)
    assert done.stderr == ""
    assert "summary: Prices are integer cents" in done.stdout
    assert "## Next step\nConvert the tax table" in done.stdout


def test_the_docs_name_every_function():
    functions = [name for name in api.__all__ if name.islower()]
    assert [name for name in functions if f"`{name}`" not in PAGE.read_text()] == []


def test_no_module_has_the_name_of_an_export():
    modules = {module.name for module in pkgutil.iter_modules(api.__path__)}
    assert modules & set(api.__all__) == set()


def test_importing_it_loads_nothing_slow(bare):
    loaded = bare.run(sys.executable, "-c", "import sys, harness.api; print(*sys.modules)").stdout.split()
    slow = {"click", "filelock", "flask", "jinja2", "jsonschema", "subprocess", "harness.learn", "harness.insight"}
    assert "harness.api" in loaded
    assert slow & set(loaded) == set()


def test_a_project_opens_from_a_subfolder(shop):
    assert api.open_project(shop.project / "src").root == str(shop.project)


def test_a_folder_without_harness_is_refused(bare):
    with pytest.raises(api.HarnessError, match="harness init"):
        api.open_project(bare.project)


def test_a_project_of_a_newer_format_is_refused(shop):
    shop.put(".harness/VERSION", "2\n")
    with pytest.raises(api.HarnessError, match="has format 2"):
        api.open_project(shop.project)


def test_a_session_is_found_by_the_end_of_its_id(project, worker):
    assert api.find_session(project, worker.id[-8:]).id == worker.id


def test_there_is_no_latest_session_in_a_new_project(project):
    with pytest.raises(api.HarnessError, match="no session yet"):
        api.find_session(project)


def test_a_hosts_variable_names_no_session(project, host, monkeypatch):
    monkeypatch.setenv(hosts.facts(host).SESSION_VARIABLE, "from-the-environment")
    assert "session" not in api.remember(project, None, "Carts expire")["entry"]


def test_paths_do_not_depend_on_the_working_folder(shop, project, monkeypatch):
    monkeypatch.chdir(shop.project / "src")
    saved = api.remember(project, None, "Totals", files=["cart.py", str(shop.project / "src/cart.py")])
    assert saved["entry"]["files"] == ["cart.py", "src/cart.py"]


@pytest.mark.parametrize(("personal", "shared"), [(False, True), (True, False)])
def test_a_decision_is_shared_unless_it_is_personal(shop, project, personal, shared):
    saved = api.remember(project, None, "Use cents", kind="decision", personal=personal)
    assert saved["shared"] is shared
    assert ("decisions.jsonl" in shop.git("status", "--porcelain", "--untracked-files")) is shared


def test_a_masked_secret_is_a_warning_and_is_not_printed(project, capfd):
    saved = api.remember(project, None, "The token is ghp_" + "a1B2" * 9)
    assert "looked like a secret" in saved["warnings"][0]
    assert capfd.readouterr() == ("", "")


def test_a_forgotten_entry_leaves_the_manifest(project):
    entry_id = api.remember(project, None, "Use cents", kind="decision")["entry"]["id"]
    assert ids_in(api.manifest(project, None)) == [entry_id]
    assert api.forget(project, entry_id)["retired"] is True
    assert ids_in(api.manifest(project, None)) == []


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (api.remember, {"text": " "}, "the text is empty"),
        (api.remember, {"text": "a", "kind": "idea"}, "one of decision, failure, observation"),
        (api.remember, {"text": "a", "tags": "cart"}, "`tags` takes a list"),
        (api.search, {"query": " "}, "needs words"),
        (api.search, {"query": "a", "limit": 0}, "at least 1"),
        (api.recall, {"deep": True}, "needs words"),
        (api.fetch, {"ids": "OBS-1"}, "`ids` takes a list"),
        (api.handoff, {"focus": "a", "next_step": " "}, "must not be empty"),
        (api.scratchpad, {"context": ["a", "b", "c", "d"]}, "3 context bullets at most"),
        (api.log, {"skill": " ", "phase": "red", "status": "pass"}, "name is empty"),
        (api.log, {"skill": "tdd", "phase": "red", "status": "fine"}, "`status` is 'fine'"),
        (api.log, {"skill": "tdd", "phase": "red", "status": "pass", "duration_ms": -1}, "at least 0"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(shop, project, function, arguments, cause):
    before = tree(shop.project)
    with pytest.raises(api.UsageError, match=cause):
        function(project, api.Session(project, "new"), **arguments)
    assert tree(shop.project) == before


@pytest.mark.parametrize(("query", "kind"), [("", "manifest"), ("cart", "search"), ("[{id}],", "fetch")])
def test_recall_chooses_by_its_query(project, four_ids, query, kind):
    assert api.recall(project, None, query.format(id=four_ids[0]))["kind"] == kind


def test_a_fourth_fetch_is_refused_and_the_three_are_kept(project, session, four_ids):
    with pytest.raises(api.CapReachedError) as refusal:
        api.fetch(project, session, four_ids)
    assert ids_in(refusal.value.partial) == four_ids[:3]


def test_the_command_line_shares_the_cap(shop, project, session, four_ids):
    api.fetch(project, session, four_ids[:3])
    assert "used its 3 fetches" in rejected(shop, "recall", four_ids[3], "--session", session.id)


def test_a_session_held_across_a_compaction_gets_new_fetches(project, worker, session, four_ids):
    api.fetch(project, session, four_ids[:3])
    worker.fire("pre-compact", trigger="auto")
    worker.log.compact(1000, 100)
    worker.start("compact")
    assert api.status(project, session)["recall_left"] == {"body": 3, "search": 1}


def test_without_a_session_nothing_is_capped(project, four_ids):
    assert ids_in(api.fetch(project, None, four_ids)) == four_ids


def test_an_unknown_id_is_named(project):
    with pytest.raises(api.UnknownEntryError, match="OBS-1"):
        api.fetch(project, None, ["OBS-1"])


def test_a_second_deep_search_is_refused(project, session, four_ids):
    api.search(project, session, "cart", deep=True)
    with pytest.raises(api.CapReachedError, match="1 deep search"):
        api.search(project, session, "note", deep=True)


def test_a_deep_search_that_finds_nothing_is_free(project, session):
    api.search(project, session, "zebra", deep=True)
    assert api.status(project, session)["recall_left"]["search"] == 1


def test_a_sessions_search_holds_no_details(shop, project, session):
    plant(shop, "observation", "Carts expire", details="After nine days")
    listing = json.dumps(api.search(project, session, "carts"))
    assert "Carts expire" in listing
    assert "nine days" not in listing


def test_a_sessions_search_has_25_lines_at_most(shop, project, session):
    for number in range(26):
        plant(shop, "observation", f"Cart note {number}")
    assert len(api.search(project, session, "cart", limit=99)["entries"]) == 25


def test_a_damaged_line_is_a_warning(shop, project):
    warning = damage_decisions(shop)
    assert api.manifest(project, None)["warnings"] == [warning]


def test_a_failed_recall_keeps_its_warnings(shop, project):
    warning = damage_decisions(shop)
    with pytest.raises(api.RecallError) as failure:
        api.fetch(project, None, ["OBS-1"])
    assert failure.value.partial["warnings"] == [warning]


@pytest.mark.parametrize(("disabled", "recorded"), [("[]", True), ('["learn"]', False)])
def test_a_fetch_is_a_signal_while_learning_is_on(shop, project, four_ids, disabled, recorded):
    configure(shop, f"disable={disabled}")
    api.fetch(project, None, four_ids[:1])
    assert [signal["type"] for signal in stored_rows(shop, "signals")] == ["memory-ref"] * recorded


def test_browsing_lists_the_newest_first(shop, project):
    older = plant(shop, "observation", "Older", days_old=2)
    newer = plant(shop, "observation", "Newer", days_old=1)
    assert [entry["id"] for entry in api.browse(project)] == [newer, older]


def test_a_handoff_reaches_the_next_session(shop, project, session, host):
    api.handoff(project, session, focus="Stop double submits", next_step="Add the row lock")
    assert "Add the row lock" in Agent(shop, host).start()


def test_a_section_that_is_not_given_stays(project, session):
    api.scratchpad(project, session, blockers=["No test card"])
    assert api.scratchpad(project, session, next_step="Ask")["sections"]["blockers"] == ["No test card"]


def test_an_empty_list_clears_a_section(project, session):
    api.scratchpad(project, session, blockers=["No test card"])
    assert api.scratchpad(project, session, blockers=[])["sections"]["blockers"] == []


def test_sessions_gives_the_part_asked_for(shop, project, worker):
    Agent(shop).prompt("A later task")
    assert [overview["id"] for overview in api.sessions(project, skip=1, limit=1)] == [worker.id]


def test_a_logged_outcome_counts_in_the_pass_rate(shop, project):
    api.log(project, None, "tdd", phase="red", status="ok")
    assert shop.json("pass-rate", "tdd")["pass"] == 1
