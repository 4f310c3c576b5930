"""Inference: Whisper, Piper, chat models, and getting their weights."""
