"""The search index: SQLite's FTS5 over every passage. It is a cache, and follows the record."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from harness.history import reading, terms
from harness.history.reading import Part, Passage, Stretch

VERSION = 3  # raise it when the tables, the terms or the cuts change
STRIDE = 1 << 24
"""A passage's address is its session's number times this, plus its place in the session."""

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sessions(number INTEGER PRIMARY KEY, id TEXT UNIQUE, state, host, passages, updated);
CREATE TABLE IF NOT EXISTS passages(address INTEGER PRIMARY KEY, id TEXT, turn, ts, text);
CREATE INDEX IF NOT EXISTS ids ON passages(id, ts);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(terms, tokenize=ascii, columnsize=0);
CREATE VIRTUAL TABLE IF NOT EXISTS counts USING fts5vocab(words, row);
CREATE VIRTUAL TABLE IF NOT EXISTS instances USING fts5vocab(words, instance);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_LONGEST_REQUEST = 500  # a longer prompt is mostly pasted
_MOST_COMPLETIONS = 8


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if not version:
            database.executescript(_SCHEMA)
        elif version != VERSION:
            raise sqlite3.DatabaseError(f"the index has version {version}")

    def close(self) -> None:
        self.database.close()

    # Writing

    def states(self) -> dict[str, int]:
        """Return the state that each session's history had when it was indexed."""
        return dict(self.database.execute("SELECT id, state FROM sessions"))

    def put(self, session_id: str, state: int, host: str, parts: list[Part]) -> None:
        """Bring a session up to date. Only the passages that differ are written."""
        passages = reading.passages(session_id, parts)
        updated = max((passage["ts"] for passage in passages), default="")
        run = self.database.execute
        run("INSERT OR IGNORE INTO sessions(id) VALUES (?)", [session_id])
        facts = [state, host, len(passages), updated, session_id]
        run("UPDATE sessions SET state = ?, host = ?, passages = ?, updated = ? WHERE id = ?", facts)
        first = self._first_address(session_id)
        query = "SELECT address, id, text FROM passages WHERE address BETWEEN ? AND ?"
        old = {address: (passage_id, text) for address, passage_id, text in run(query, [first, first + STRIDE - 1])}
        for address, passage in enumerate(passages, first):
            text = _storable(reading.text_of(passage))
            if old.pop(address, None) != (passage["id"], text):
                row = [address, passage["id"], passage["turn"], passage["ts"], text]
                run("REPLACE INTO passages VALUES (?, ?, ?, ?, ?)", row)
                run("REPLACE INTO words(rowid, terms) VALUES (?, ?)", [address, _terms_of(passage)])
        for address in old:
            run("DELETE FROM passages WHERE address = ?", [address])
            run("DELETE FROM words WHERE rowid = ?", [address])

    def erase(self, session_id: str) -> None:
        """Leave no word of a session in the file, where a deleted row's stay until their segment is merged."""
        self.put(session_id, 0, "", [])
        self.database.execute("DELETE FROM sessions WHERE id = ?", [session_id])
        self.database.execute("INSERT INTO words(words) VALUES ('optimize')")
        self.database.commit()
        self.database.execute("VACUUM")

    # Sessions

    def _first_address(self, session_id: str) -> int:
        """Return 0 for a session that is not here."""
        return next(self._numbers("SELECT number FROM sessions WHERE id = ?", session_id), 0) * STRIDE

    def lengths(self) -> dict[int, int]:
        """Return how many passages each session has, by its number."""
        return dict(self.database.execute("SELECT number, passages FROM sessions WHERE passages"))

    def session(self, number: int) -> tuple[str, str, str]:
        """Return its id, its host and the time of its last passage."""
        row = self.database.execute("SELECT id, host, updated FROM sessions WHERE number = ?", [number]).fetchone()
        return row[0], row[1], row[2]

    # Terms

    def frequency(self, term: str) -> int:
        """Return how often the term occurs."""
        return next(self._numbers("SELECT cnt FROM counts WHERE term = ?", term), 0)

    def completions(self, start: str) -> list[str]:
        """Return the first few terms that start so."""
        query = "SELECT term FROM counts WHERE term > ? AND term < ? LIMIT ?"
        return [term for (term,) in self.database.execute(query, [start, start + "\U0010ffff", _MOST_COMPLETIONS])]

    def occurrences(self, term: str) -> Counter[int]:
        """Return how often the term is at each address."""
        query = "SELECT json_group_array(doc) FROM instances WHERE term = ?"  # in half the time of a row for each
        return Counter(json.loads(self.database.execute(query, [term]).fetchone()[0]))

    def holders(self, term: str) -> Iterator[int]:
        """Yield the addresses that have the term, or these terms in a row."""
        return self._numbers("SELECT rowid FROM words WHERE words MATCH ?", f'"{term}"')

    # Passages

    def resembling(self, phrase: str) -> Iterator[tuple[int, str]]:
        """Yield the address and text of each passage that may hold the phrase."""
        pieces = re.findall(r"[0-9A-Za-z]+|[\u2e80-\ud7af]+", phrase)[:8]  # LIKE knows the cases of ASCII alone
        return self.database.execute("SELECT address, text FROM passages WHERE text LIKE ?", [f"%{'%'.join(pieces)}%"])

    def since(self, ts: str) -> set[int]:
        """Return the addresses of the passages from that time on."""
        return set(self._numbers("SELECT address FROM passages INDEXED BY ids WHERE ts >= ?", ts))

    def of_session_since(self, session_id: str, ts: str) -> set[int]:
        first = self._first_address(session_id)
        query = "SELECT address FROM passages WHERE address BETWEEN ? AND ? AND ts >= ?"
        return set(self._numbers(query, first, first + STRIDE - 1, ts))

    def addresses_by_id(self, piece: str) -> dict[str, int]:
        """Return the passages whose id holds this piece, in either case."""
        query = "SELECT id, address FROM passages INDEXED BY ids WHERE instr(lower(id), lower(?))"
        return dict(self.database.execute(query, [_storable(piece)]))

    def stretch(self, address: int) -> Stretch | None:
        row = self.database.execute("SELECT id, turn, ts, text FROM passages WHERE address = ?", [address]).fetchone()
        if row is None:
            return None
        session_id, host, _ = self.session(address // STRIDE)
        return {"id": row[0], "session": session_id, "host": host, "turn": row[1], "ts": row[2], "text": row[3]}

    def _numbers(self, query: str, *values: str | int) -> Iterator[int]:
        return chain.from_iterable(self.database.execute(query, values))


def _terms_of(passage: Passage) -> str:
    """Return the passage's terms. What the person asked for counts twice, since they will ask in the same words."""
    texts = [reading.words_of(part) for part in passage["parts"]]
    asked = [part["text"] for part in passage["parts"] if part["kind"] in ("prompt", "title")]
    texts += [text for text in asked if len(text) < _LONGEST_REQUEST]
    made = [term for part in passage["parts"] if part["ref"] for term in terms.of_makers(part["ref"])]
    return " ".join(terms.of_text("\n".join(texts)) + made)


def _storable(text: str) -> str:
    """Return the text without the halves of characters that JSON can hold, and SQLite cannot."""
    return text.encode(errors="replace").decode()
