"""Trackers: starting one, and taking entries for any tool that adds records."""
