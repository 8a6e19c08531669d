"""BM25 whose statistics come from the visible pages alone, and the view that applies it."""
