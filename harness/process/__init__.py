"""Child processes, none of which outlives Voicebox."""
