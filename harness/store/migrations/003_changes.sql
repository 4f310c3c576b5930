CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    data TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    before BLOB
);
CREATE INDEX changes_by_project ON changes (project, undone);
