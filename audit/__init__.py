"""Leak audits of pages, corpora and forecast runs."""
