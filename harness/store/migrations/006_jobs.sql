CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    harness TEXT NOT NULL,
    task TEXT NOT NULL,
    started REAL NOT NULL,
    process TEXT,  -- the Voicebox that runs it; null once it has ended
    state TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT '',
    detail TEXT NOT NULL DEFAULT '{}',  -- the rest of its card: plan, steps, words, files
    told INTEGER NOT NULL DEFAULT 0  -- whether the conversation's model has had its result
);
CREATE INDEX jobs_by_conversation ON jobs (conversation);
CREATE INDEX jobs_running ON jobs (process) WHERE process IS NOT NULL;
