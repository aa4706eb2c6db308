"""Hides the findings that are not new."""
