"""Point-in-time search corpora."""
