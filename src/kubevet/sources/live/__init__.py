"""Reads a running cluster through kubectl."""
