class Failure(Exception):
    """Something that the user can put right. The command line prints it as one line and exits with 1."""
