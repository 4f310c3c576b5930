"""What lasts: one SQLite database, shared by every Voicebox process."""
