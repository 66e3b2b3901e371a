"""Expected failures. Their message names the cause and the way out."""


class HarnessError(Exception):
    """A refusal or a failed check."""

    exit_code = 1


class UsageError(HarnessError):
    """A wrong call."""

    exit_code = 2
