"""The built-in tools. Each module has a `register(session)`."""
