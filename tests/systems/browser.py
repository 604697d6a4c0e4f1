"""Real Chromium, from PATH."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.systems.fetching import program

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium"), args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()
