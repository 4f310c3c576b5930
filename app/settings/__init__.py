"""The settings: their schema, their file, the keys to services, and key chords."""
