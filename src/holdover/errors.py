"""The errors that Holdover reports to people. Each message names the cause and, if there is one, the fix."""


class HoldoverError(Exception):
    """Something failed for a reason that the user can act on."""


class UsageError(HoldoverError):
    """An argument makes no sense."""


class ConfigError(HoldoverError):
    """The configuration file cannot be used."""


class StoreError(HoldoverError):
    """The store is locked, damaged, unwritable or from a newer version."""


class StoreLockedError(StoreError):
    """Another process holds the store's write lock."""


class FolderGoneError(HoldoverError):
    """A session's folder is gone, and no other checkout of its project is known."""


class NotFoundError(HoldoverError):
    """An id or a name stands for nothing."""


class UnknownSessionError(NotFoundError):
    """An id names no session, or more than one."""
