"""Giving freed memory back to the system."""

import ctypes
import sys


def release_free_memory() -> None:
    """glibc keeps what loading a model or a long inference has freed: tens of megabytes, for good."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
