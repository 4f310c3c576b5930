"""Dialogs, and the commands that each one sends."""
