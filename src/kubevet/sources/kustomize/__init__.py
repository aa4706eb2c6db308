"""Kustomizations, built by the real `kustomize`."""
