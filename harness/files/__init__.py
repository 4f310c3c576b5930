"""The workspace and what is in it: text files, tables, and changes that can be undone."""
