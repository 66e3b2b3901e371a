"""Looking through memory, in a browser."""

from tests.web.made_up import PAYMENT


def test_every_tier_has_its_count(visitor):
    visitor.open("/memory?kind=observation")
    assert visitor.texts(".tabs a") == ["All entries 61", "Recall 1", "Archive 60", "Scratchpads 5"]


def test_the_archive_is_filtered_by_kind_and_paged_to_its_end(visitor):
    visitor.open("/memory").follow("Archive").submit(kind="observation")
    assert visitor.text(".pager span") == "1 to 50 of 60"
    assert visitor.follow("Last").texts("summary")[-1].startswith("Old finding 59 ")


def test_a_standing_instruction_comes_first_however_old(visitor):
    assert visitor.open("/memory").text("summary").startswith("standing instruction Write small commits")
    assert len(visitor.submit(kind="standing").texts("summary")) == 1


def test_a_stale_note_is_marked_in_the_list_and_in_results(visitor):
    assert visitor.open("/memory?kind=failure").texts("summary .bad") == ["(stale: its files are gone)"]
    assert visitor.open("/?q=exporter").texts("summary .bad") == ["(stale: its files are gone)"]


def test_a_notes_body_is_its_text(visitor):
    assert visitor.open("/memory?q=floats").texts("details .prose") == ["Floats drift. The gateway agrees."]
    assert visitor.texts("dt") == []


def test_a_snapshot_reads_as_text_and_links_to_its_session_and_back(visitor):
    visitor.open(f"/memory?kind=session-snapshot&session={PAYMENT}")
    assert visitor.texts("dt") == ["Objective", "Last step", "Next step", "Still open", "Files"]
    snapshot = visitor.text("summary")
    assert snapshot in visitor.follow("session 0000cafe").texts("#story summary")


def test_the_end_of_an_entrys_id_opens_it(visitor):
    entry_id = visitor.open("/memory?q=floats").text("details > .facts")
    assert "Floats drift." in visitor.open("/").search(entry_id[-8:].upper()).text("details[open]")


def test_the_scratchpads_lead_to_their_sessions(visitor):
    visitor.open("/memory").follow("Scratchpads")
    assert len(visitor.texts("summary")) == 5
    assert PAYMENT in visitor.follow("session 0000cafe").text("h1 + p")
