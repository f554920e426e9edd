"""The folder in which the runs of a study share the fits of users' models."""

import os


def if_private(folder: str | None) -> str | None:
    """It holds pickles. A worker on another machine may not find it, or find another user's in its place."""
    if folder is None or not os.path.isdir(folder):
        return None
    found = os.lstat(folder)
    private = os.name == "nt" or (found.st_uid == os.getuid() and not found.st_mode & 0o077)
    return folder if private else None
