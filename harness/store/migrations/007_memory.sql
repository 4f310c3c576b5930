-- A timer belongs to the person, not to a project. It is deleted when it is announced.
CREATE TABLE timers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,  -- 'timer' or 'reminder'
    text TEXT NOT NULL,  -- a timer's name, or what a reminder says
    created REAL NOT NULL,
    due REAL NOT NULL,
    untrusted INTEGER NOT NULL DEFAULT 0  -- a model wrote the text after reading untrusted text
);
CREATE INDEX timers_by_due ON timers (due);

CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    text TEXT NOT NULL,
    created REAL NOT NULL,
    untrusted INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, text)
);

CREATE VIRTUAL TABLE fact_search USING fts5 (
    text, content = facts, content_rowid = id, tokenize = 'porter unicode61'
);
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    INSERT INTO fact_search (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    INSERT INTO fact_search (fact_search, rowid, text) VALUES ('delete', old.id, old.text);
END;
