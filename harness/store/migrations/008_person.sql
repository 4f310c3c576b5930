-- A fact about the person belongs to no project, and so holds in all of them.
CREATE TABLE new_facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER REFERENCES projects ON DELETE CASCADE,
    text TEXT NOT NULL,
    created REAL NOT NULL,
    untrusted INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX facts_once ON new_facts (ifnull(project, 0), text);

-- Facts so far are the person's where they plainly say so. Of one told in several projects, the newest is kept.
INSERT OR IGNORE INTO new_facts
SELECT id, iif(NOT untrusted AND id IN (
    SELECT rowid FROM fact_search WHERE fact_search MATCH
        '(i OR me OR my OR mine OR myself OR ^user OR ^"the user" OR birthday OR anniversary OR allergic OR allergy)
        NOT (project OR workspace OR folder OR repo OR repository OR codebase OR branch OR here)'
), NULL, project), text, created, untrusted
FROM facts ORDER BY created DESC;

DROP TABLE facts;
ALTER TABLE new_facts RENAME TO facts;
INSERT INTO fact_search (fact_search) VALUES ('rebuild');
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    INSERT INTO fact_search (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER fact_changed AFTER UPDATE OF text ON facts BEGIN
    INSERT INTO fact_search (fact_search, rowid, text) VALUES ('delete', old.id, old.text);
    INSERT INTO fact_search (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    INSERT INTO fact_search (fact_search, rowid, text) VALUES ('delete', old.id, old.text);
END;

-- The person's own ways of asking for a call. They hold in every project that has the tool.
CREATE TABLE wordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    words TEXT NOT NULL,
    meant TEXT NOT NULL,  -- the request that was understood
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    created REAL NOT NULL
);
