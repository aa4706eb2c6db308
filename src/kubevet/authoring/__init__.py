"""For those who write rules: a rule to start from, and a runner for its tests."""
