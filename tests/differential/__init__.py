"""The differential test against a real API server."""
