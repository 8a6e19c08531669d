"""Scoring the detectors, and two simple baselines, on a labelled set."""
