"""YAML and JSON as kubectl reads them, and the way back from a field to its place."""
