"""The built-in rules. Importing a module declares its rules."""

from kubevet.checks.scorecard.rules import container_security

__all__ = ["container_security"]
