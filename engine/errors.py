"""The one exception whose message is meant for the user."""


class UserError(Exception):
    """Something the user can put right. The message says what and how; no traceback is shown."""
