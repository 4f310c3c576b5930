"""Reaching the web: which addresses may be asked, fetching, reading and searching."""
