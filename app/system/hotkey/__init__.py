"""The push-to-talk key, heard while another program has the focus."""

from .hotkey import Hotkey

__all__ = ["Hotkey"]
