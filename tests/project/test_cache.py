from harness.project.slots import cached


def lengthen(outdated):
    return outdated + b"x"


def test_nothing_is_rebuilt_while_the_sources_stand(project):
    cached(project, "test", [], lengthen)
    assert cached(project, "test", [], lengthen) == b"x"


def test_a_changed_source_rebuilds_from_the_outdated_content(bare, project):
    sources = [f"{project.root}/source"]
    cached(project, "test", sources, lengthen)
    bare.put("source", "new")
    assert cached(project, "test", sources, lengthen) == b"xx"


def test_a_cache_that_cannot_be_written_still_answers(bare, project):
    bare.put(".harness/state", "a file in the folder's place")
    assert cached(project, "test", [], lengthen) == b"x"
