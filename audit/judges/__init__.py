"""Optional models that take a second look at pages. They are never told the answers."""
