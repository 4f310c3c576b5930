"""Errors in words for a person. Every `voicebox ctl` imports this, so it stays light."""


class Failure(Exception):
    """Something that the user can put right. The command line prints it as one line and exits with 1."""

    fit_to_show = True
    """The other packages may share no base class, so they mark their errors in the same way."""


def is_expected(error: BaseException) -> bool:
    return getattr(error, "fit_to_show", False)


def explain(error: BaseException) -> str:
    """An unexpected error also leaves its traceback in the log."""
    if is_expected(error):
        return str(error)
    import logging

    logging.getLogger(__name__).error("An unexpected error", exc_info=error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"Something went wrong inside Voicebox ({type(error).__name__}). The log has the details."
