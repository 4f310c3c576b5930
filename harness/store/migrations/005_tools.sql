-- Authored tools. One with a conversation lives only there; one with no project is kept everywhere.
CREATE TABLE tools (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    project INTEGER REFERENCES projects ON DELETE CASCADE,
    conversation INTEGER REFERENCES conversations ON DELETE CASCADE,
    version INTEGER NOT NULL DEFAULT 1,  -- the one in force
    enabled INTEGER NOT NULL DEFAULT 1,
    uses INTEGER NOT NULL DEFAULT 0,
    offer TEXT,  -- shared by the tools approved together, until keeping them has been offered
    stamp TEXT  -- its file's time and size when last read or written
);
CREATE UNIQUE INDEX tools_by_place ON tools (name, ifnull(project, 0), ifnull(conversation, 0));
CREATE INDEX tools_by_conversation ON tools (conversation);

CREATE TABLE tool_versions (
    tool INTEGER NOT NULL REFERENCES tools ON DELETE CASCADE,
    number INTEGER NOT NULL,
    created REAL NOT NULL,
    origin TEXT NOT NULL,  -- model, imported, found or edited
    definition TEXT NOT NULL,
    approved TEXT,  -- the hash of the definition that was approved
    PRIMARY KEY (tool, number)
);

-- The web requests of the last hour, which count against a tool's budget.
CREATE TABLE tool_requests (
    budget TEXT NOT NULL,
    time REAL NOT NULL
);

CREATE TABLE collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    fields TEXT NOT NULL,  -- a JSON object of name to type, in column order
    last_record INTEGER NOT NULL DEFAULT 0,  -- so that no id is given twice
    UNIQUE (project, name)
);

CREATE TABLE records (
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    id INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (collection, id)
) WITHOUT ROWID;
