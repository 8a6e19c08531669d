"""Fits the `gist` models to the written pages. Needs the `fit` extra."""
