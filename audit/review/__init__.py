"""A person's decisions on findings, and the local page that collects them."""
