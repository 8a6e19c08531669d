"""Everything that an audit writes and prints."""

from audit.report.summary import Summary, exit_code, summarise
from audit.report.terminal import print_section, print_summary
from audit.report.writer import (
    add_section,
    check_out_dir,
    copy_report,
    load_results,
    write_report,
)

__all__ = [
    "Summary",
    "add_section",
    "check_out_dir",
    "copy_report",
    "exit_code",
    "load_results",
    "print_section",
    "print_summary",
    "summarise",
    "write_report",
]
