"""The scorecard: built-in rules and the Python rules of the user."""
