"""audit review"""

from pathlib import Path

import click

from snapshot.console import say


@click.command()
@click.argument("report_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@click.option("--no-open", "--no-browser", is_flag=True, help="Only print the address.")
def command(report_dir: Path, port: int, no_open: bool) -> None:
    """Confirm or dismiss a report's findings in your browser.

    Serves the report on 127.0.0.1 until Ctrl-C. Each decision goes at once to
    REPORT_DIR/decisions.jsonl, and the report's other files follow it.

    \b
    Example:
      audit review reports/my-run
    """
    import threading
    import webbrowser

    from audit.report.folder import locked
    from audit.review.server import ReviewServer

    with ReviewServer(report_dir, port) as server:
        say(server.url)
        say("Review at the address above. Press Ctrl-C when you are done.", err=True)
        if not no_open:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            with locked(report_dir):  # waits for a decision that is being written
                say(f"\nReport: {report_dir / 'report.html'}", err=True)
