"""The failures that users see as messages."""


class HarnesscheckError(Exception):
    """The command could not run. The message names the cause and, where there is one, the remedy."""


class UnreadableError(Exception):
    """One file could not be read. The message is the reason that the coverage gives."""


class TooLargeError(UnreadableError):
    """The file cannot be held whole, though it may be read line by line."""
