"""Checks on a benchmark itself: its cutoffs, answers, search set-ups and scores."""
