CREATE TABLE artefacts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    origin TEXT NOT NULL,  -- 'content', 'file' or 'collection'
    name TEXT NOT NULL,  -- what makes a revision the same artefact: its kind and title, path or collection
    title TEXT NOT NULL,
    kind TEXT NOT NULL,
    shown REAL NOT NULL,
    viewed REAL,  -- null until it has been in front
    closed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, origin, name)
);
CREATE INDEX artefacts_by_shown ON artefacts (project, closed, shown);
CREATE INDEX artefacts_by_viewed ON artefacts (project, closed, viewed);

CREATE TABLE artefact_versions (
    artefact INTEGER NOT NULL REFERENCES artefacts ON DELETE CASCADE,
    number INTEGER NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (artefact, number)
);

-- The tools of a mini-app that the user has approved, by the hash of their definitions.
CREATE TABLE artefact_tools (
    artefact INTEGER NOT NULL REFERENCES artefacts ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (artefact, fingerprint)
);
