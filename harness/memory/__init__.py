"""What Voicebox remembers: facts, past conversations, and the person's own wordings."""
