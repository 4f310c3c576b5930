"""The product put together: command line, local API, hotkey, settings and the conversation."""
