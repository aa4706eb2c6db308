"""Follows Flux and Argo CD to what they would apply."""
