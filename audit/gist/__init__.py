"""A second opinion on short pages: a linear model over their words, claims and findings."""
