-- A released migration never changes. Each table's typed row stands beside its queries.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    host TEXT,
    transcript TEXT,
    model TEXT,
    "window" INTEGER,
    root TEXT,
    branch TEXT,
    headless BOOL,
    seen_by_hooks BOOL,
    only_story BOOL,
    active_at REAL,
    turn_at REAL,
    written_at REAL,
    command TEXT,
    shown JSON TEXT,
    inherited JSON TEXT,
    origins JSON TEXT,
    epoch INTEGER,
    compacted_at_offset INTEGER,
    turn JSON TEXT,
    notes JSON TEXT,
    snapshot_ts TEXT,
    read_to INTEGER,
    readings INTEGER,
    summary_version INTEGER,
    history_changes INTEGER
);
CREATE INDEX sessions_by_activity ON sessions (active_at);

CREATE TABLE summaries (
    session TEXT PRIMARY KEY,
    cursor JSON TEXT,
    agents JSON TEXT,
    summary JSON TEXT
);

CREATE TABLE listings (
    session TEXT PRIMARY KEY,
    updated TEXT,
    basis TEXT,
    folder TEXT,
    resumable BOOL,
    overview JSON TEXT,
    former JSON TEXT,
    branches JSON TEXT,
    files JSON TEXT,
    scratchpad JSON TEXT
);

-- A row for each pass of a model. It lasts as long as the listing.
CREATE TABLE spending (
    session TEXT,
    ts TEXT,
    branch TEXT,
    model TEXT,
    spent INTEGER,
    input INTEGER,
    cache INTEGER,
    output INTEGER,
    cache_write INTEGER,
    cache_write_1h INTEGER,
    size INTEGER,
    partial INTEGER
);
CREATE INDEX spending_by_session ON spending (session, ts);

-- A row for each stay of a session on a branch.
CREATE TABLE branch_work (
    session TEXT,
    since REAL,
    branch TEXT,
    worked_at REAL,
    PRIMARY KEY (session, since)
) WITHOUT ROWID;
CREATE INDEX work_by_branch ON branch_work (branch, worked_at);

-- The session '' is the project itself.
CREATE TABLE flags (
    session TEXT,
    name TEXT,
    value TEXT,
    set_at REAL,
    PRIMARY KEY (session, name)
) WITHOUT ROWID;

-- The audit log. A call has one row, with the hook's decision and the transcript's outcome.
CREATE TABLE steps (
    session TEXT,
    key TEXT,
    position INTEGER, -- in the transcript. NULL for a call that only a hook has seen
    kind TEXT,
    ts TEXT,
    id TEXT,
    tool TEXT,
    summary TEXT,
    agent TEXT,
    outcome TEXT,
    decision TEXT, -- NULL if no hook saw it
    rules JSON TEXT DEFAULT '[]',
    mark TEXT DEFAULT '', -- stands for the id, where hooks get none
    details JSON TEXT DEFAULT '{}',
    UNIQUE (session, key)
);
CREATE INDEX steps_in_order ON steps (session, position);
CREATE INDEX calls_by_time ON steps (ts) WHERE kind = 'call';

-- History: what was said and done.
CREATE TABLE parts (
    number INTEGER PRIMARY KEY,
    session TEXT,
    key TEXT,
    kind TEXT,
    ts TEXT,
    text TEXT,
    details JSON TEXT,
    UNIQUE (session, key)
);
CREATE INDEX commits_by_time ON parts (ts) WHERE kind = 'commit';

-- The lines that each call added to each file, as hashes. They are history too.
CREATE TABLE edits (
    session TEXT,
    ts TEXT,
    call TEXT,
    path TEXT, -- '' if it is not known
    name TEXT, -- the path's last part, which is the same in every checkout
    hashes TEXT, -- with spaces between them
    UNIQUE (session, ts, call, path)
);
CREATE INDEX edits_by_name ON edits (name, ts);
CREATE INDEX edits_by_time ON edits (ts);

CREATE TABLE rule_hits (
    rule TEXT,
    call TEXT,
    session TEXT,
    ts TEXT,
    PRIMARY KEY (rule, call)
) WITHOUT ROWID;

CREATE TABLE signals (
    id TEXT PRIMARY KEY,
    type TEXT,
    context TEXT,
    ts TEXT,
    session TEXT,
    feature TEXT,
    shape JSON TEXT
);

CREATE TABLE forgotten (session TEXT PRIMARY KEY);
