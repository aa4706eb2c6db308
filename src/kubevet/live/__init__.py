"""Lays the input over a running cluster, for `--live-k8s`."""
