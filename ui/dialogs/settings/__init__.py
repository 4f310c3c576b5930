"""The settings dialog, and the parts of it that the welcome page shares."""
