"""A second opinion: small models over the words, claims and findings of a page or a sentence."""
