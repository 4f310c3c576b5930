CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folder TEXT NOT NULL UNIQUE,
    trusted INTEGER NOT NULL DEFAULT 0,
    opened REAL,  -- when the app last opened it
    conversation INTEGER REFERENCES conversations ON DELETE SET NULL  -- the one that it had open
);

CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    title TEXT NOT NULL DEFAULT '',  -- empty until something is said
    updated REAL NOT NULL,
    untrusted INTEGER NOT NULL DEFAULT 0,  -- how often untrusted text has entered
    digest TEXT NOT NULL DEFAULT '',
    digested INTEGER NOT NULL DEFAULT 0  -- the last message that the digest stands for
);
CREATE INDEX conversations_by_project ON conversations (project, updated);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    time REAL NOT NULL,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    spoken INTEGER NOT NULL DEFAULT 0,
    aside INTEGER NOT NULL DEFAULT 0,  -- shown, but not part of the model's context
    heard INTEGER,  -- characters played, if the reply was cut off
    opaque TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX messages_by_conversation ON messages (conversation);

CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    call_id TEXT NOT NULL,
    name TEXT NOT NULL,
    arguments TEXT NOT NULL,
    process TEXT NOT NULL,
    status TEXT,  -- null until it has a result
    ran TEXT NOT NULL DEFAULT 'no',
    output TEXT NOT NULL DEFAULT '',
    label TEXT NOT NULL DEFAULT '',
    change INTEGER
);
CREATE INDEX calls_by_message ON calls (message);
CREATE INDEX calls_pending ON calls (process) WHERE status IS NULL;

CREATE TABLE call_images (
    call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    png BLOB NOT NULL
);
CREATE INDEX call_images_by_call ON call_images (call);

CREATE VIRTUAL TABLE message_search USING fts5 (
    text, content = messages, content_rowid = id, tokenize = 'porter unicode61'
);
CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
    INSERT INTO message_search (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER message_changed AFTER UPDATE OF text ON messages BEGIN
    INSERT INTO message_search (message_search, rowid, text) VALUES ('delete', old.id, old.text);
    INSERT INTO message_search (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN
    INSERT INTO message_search (message_search, rowid, text) VALUES ('delete', old.id, old.text);
END;
