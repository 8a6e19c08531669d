"""Setting up agent harnesses so that the corpus is their only tool."""
