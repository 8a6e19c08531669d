"""Answers from SEC data, as first reported."""
