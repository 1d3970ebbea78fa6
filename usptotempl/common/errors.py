"""Errors whose message is written for the user. The commands print them without a traceback."""

COMPLETE, FAILED, BAD_ARGUMENT, INCOMPLETE = 0, 1, 2, 3  # exit statuses


class UserError(Exception):
    """Stops a command with exit status 1."""


class BadArgument(UserError, ValueError):
    """Something that the user typed or named cannot be used: exit status 2."""


class NotMyPage(ValueError):
    """An extractor's refusal of a page. The message says what the page is instead."""


class UnreadableFile(UserError, ValueError):
    """A store, model or rule set is damaged, or comes from a newer release. It is left untouched."""
