import pytest

from harness import api
from harness.base import jsonl
from harness.memory import entries, standing
from harness.test_bed.script import delegate, say, shell
from harness.test_bed.server import SUMMARY
from tests.memory.support import SHARED, read
from tests.support import Agent, plant, rejected

LINT = "Always run the linter before you push"


def instruct(project, text, **options):
    return api.remember(project, None, text, always=True, **options)["entry"]["id"]


@pytest.fixture
def ten(project):
    return [instruct(project, f"Instruction {number}") for number in range(10)]


def test_an_instruction_is_committed_as_a_decision_unless_it_is_personal(bare, project):
    instruct(project, LINT)
    instruct(project, "Answer briefly", personal=True)
    assert [(row["kind"], row["summary"]) for row in jsonl.read(str(bare.project / SHARED))] == [("decision", LINT)]
    assert len(standing.in_force(read(project))) == 2


def test_the_eleventh_is_refused_with_the_way_out(project, ten):
    with pytest.raises(api.HarnessError, match="harness forget ID"):
        instruct(project, LINT)


def test_the_eleventh_may_replace_one(project, ten):
    instruct(project, LINT, supersedes=ten[0][-8:])
    assert LINT in standing.block(standing.in_force(read(project)))


def test_after_a_merge_the_oldest_ten_are_given_and_the_rest_counted(bare, project, ten):
    jsonl.append(str(bare.project / SHARED), [entries.note("decision", LINT, always=True)])
    block = standing.block(standing.in_force(read(project)))
    assert LINT not in block
    assert "1 more" in block


def test_an_agent_cannot_end_one_with_a_plain_note(shop, project):
    instruction = instruct(project, LINT)
    agent = Agent(shop)
    agent.start()
    assert "Add --always" in rejected(shop, "remember", "Never mind", "--supersedes", instruction, **agent.variables)


def test_a_real_host_is_given_it_at_the_start_and_after_compaction_despite_newer_decisions(stage):
    driver = stage.install()
    stage.scratch.harness("remember", LINT, "--always")
    for number in range(16):
        plant(stage.scratch, "decision", f"Filler {number}")
    script = [shell("true"), shell("true", tokens=driver.setups[0].point + 3000)]
    if driver.silent_after_compaction:
        script += [shell("true"), shell("true")]
    run = driver.run("Move refunds to the ledger", [*script, say("Done.")], unrestricted=True)
    assert SUMMARY in run.seen()
    for request in (0, -1):
        assert LINT in run.seen(request).partition("# Standing instructions")[2]


@pytest.mark.every_host
def test_a_real_hosts_subagent_is_given_it_once(stage):
    driver = stage.install()
    stage.scratch.harness("remember", LINT, "--always")
    run = driver.run("Get help", [delegate("Look"), say("Done.")], unrestricted=True, for_subagent=[say("Found.")])
    of_subagent = [run.seen(at) for at in range(len(run.requests)) if "Get help" not in run.seen(at)]
    assert [seen.count(LINT) for seen in of_subagent] == [1]
    assert run.seen().count(LINT) == 1
