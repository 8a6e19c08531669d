"""Whether each case is asked before its answer exists."""
