"""Hints, skills and rules reach a real host's model."""

from harness.test_bed.script import delegate, say, shell, write


def test_a_prompt_brings_up_a_decision_that_newer_ones_pushed_out_of_the_manifest(stage):
    driver = stage.install()
    decision = stage.plant("decision", "Trigram indexes are too slow", days_old=90)
    for number in range(15):
        stage.plant("decision", f"Filler {number}")
    run = driver.run(f"{driver.facts.SKILL_PREFIX}offload add a trigram index", [say("Done.")])
    assert decision in run.seen(0)


def test_an_edit_brings_up_the_notes_that_name_the_file(stage):
    driver = stage.install()
    stage.scratch.harness("remember", "Prices are cents", "--kind", "failure", "--file", "src/**")
    script = [write(stage.scratch.project / "src/a.py", "A = 1"), say("Done.")]
    run = driver.run("Add a module", script, unrestricted=True)
    assert "a file that this call reads or edits" in run.seen(1)


def test_a_chosen_reviewer_is_offered_to_the_model(stage):
    driver = stage.install('junior_reviewers=["security"]')
    assert "security-reviewer" in driver.run("Hi", [say("Hi.")]).seen(0)


def test_a_typed_skill_is_loaded(stage):
    driver = stage.install()
    run = driver.run(f"{driver.facts.SKILL_PREFIX}offload find the totals", [say("Done.")])
    assert "500 words at most" in run.seen(0)


def test_a_rule_holds_in_a_subagent(stage):
    driver = stage.install()
    place = stage.scratch
    place.harness("rule", "add", "--command", "touch", "--because", "THE-REASON")
    script = [delegate("Make a file"), say("Done.")]
    run = driver.run("Get help", script, unrestricted=True, for_subagent=[shell("touch made"), say("No.")])
    assert not (place.project / "made").exists()
    assert any("THE-REASON" in run.seen(request) for request in range(len(run.requests)))
    [denied] = place.json("audit", "--failed")
    assert denied["agent"]
