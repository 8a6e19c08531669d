"""Filling a corpus from outside services, without asking for anything twice."""
