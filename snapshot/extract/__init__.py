"""Bytes to text: articles, financial tables, PDF."""

from snapshot.extract.dates import DateRole, date_role
from snapshot.extract.formats import extract, is_readable_type
from snapshot.extract.result import Extracted, Unreadable

__all__ = ["DateRole", "Extracted", "Unreadable", "date_role", "extract", "is_readable_type"]
