"""Which attempts of a forecast run saw the answer."""

from audit.attempts.auditor import audit_logs
from audit.attempts.case_finder import CaseFinder
from audit.attempts.pages import pages_of
from audit.inputs import read_attempts

__all__ = ["CaseFinder", "audit_logs", "pages_of", "read_attempts"]
