"""Live search: pages are fetched as an agent asks, and screened before it sees them."""
