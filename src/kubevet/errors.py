"""Reasons that a run cannot be completed. Each is exit status 2.

KubevetError
├── UsageError   an argument or option makes no sense
├── ConfigError  kubevet.yaml, or a file that it names, is wrong
├── RuleError    a rule of the user's is broken
└── InputError   there is nothing to check, or it cannot be reached
"""


class KubevetError(Exception):
    """The run could not be completed. The message names the cause."""


class UsageError(KubevetError):
    """An argument or option makes no sense."""


class ConfigError(KubevetError):
    """kubevet.yaml, or a file that it names, is wrong."""


class RuleError(KubevetError):
    """A rule of the user's is broken."""


class InputError(KubevetError):
    """There is nothing to check, or it cannot be reached."""
