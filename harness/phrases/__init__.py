"""Everyday commands, matched before any model is asked."""
