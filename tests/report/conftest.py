import shutil
import threading
from contextlib import ExitStack

import pytest

from audit.review.server import ReviewServer


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    # Not for the whole session: Playwright's event loop would block other tests' asyncio.run.
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_tab(browser):
    """Open an address. A script error, a blocked resource or a dialog fails the test."""
    tabs, problems = [], []

    def open_(url, **options):
        tab = browser.new_page(**options)
        tab.on("pageerror", problems.append)
        tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        tab.on(
            "console", lambda line: "Security Policy" in line.text and problems.append(line.text)
        )
        tab.requested = []
        tab.on("request", lambda request: tab.requested.append(request.url))
        tab.goto(url)
        tabs.append(tab)
        return tab

    yield open_
    for tab in tabs:
        tab.close()
    assert problems == []


@pytest.fixture
def serve_review():
    with ExitStack() as stack:

        def serve(folder):
            server = stack.enter_context(ReviewServer(folder))
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield serve
