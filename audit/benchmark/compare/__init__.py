"""How much each search set-up leaks, on the same cases with the same count."""
