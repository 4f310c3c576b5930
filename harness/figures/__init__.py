"""Answering questions about tables, and charting them, with all the exact work done by code."""
