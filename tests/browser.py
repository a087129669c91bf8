"""Chromium for the tests of the HTML report, and what a reader would find wrong with a page."""

import contextlib
import os
import shutil
import warnings

import pytest
from playwright.sync_api import sync_playwright

WIDTHS = (1280, 390)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# One card at a time, with everything in it open: the browser lays out only what is in view.
_FAULTS = """() => {
  const faults = {};
  const cards = [...document.querySelectorAll("article, .slips > li, #notation, #contents")];
  for (const card of cards) card.style.display = "none";
  for (const card of cards) {
    card.style.cssText = "content-visibility: visible";
    for (const fold of card.querySelectorAll("details")) fold.open = true;
    const found = new Set();
    for (const piece of card.querySelectorAll("math")) {
      const box = piece.getBoundingClientRect();
      const frame = (piece.closest(".card") ?? card).getBoundingClientRect();
      const grid = piece.closest(".scrolling");
      if (grid && grid.scrollWidth > grid.clientWidth + 1) found.add("has a matrix that scrolls");
      else if (box.right > frame.right || box.left < frame.left) found.add("overflows");
    }
    if (document.documentElement.scrollWidth > innerWidth) found.add("widens the page");
    for (const said of card.querySelectorAll(".said")) {
      // An ellipsis between commas is that of a range.
      if (/⋯|…(?!,)|fingerprint/.test(said.textContent)) found.add("is cut");
    }
    for (const token of card.querySelectorAll("mi, mn, mo, mtext")) {
      if (token.textContent.includes("\\\\")) found.add("shows LaTeX");
    }
    if (card.matches("article:not(:has(dd.claim math))")) found.add("is not typeset");
    if (found.size) faults[card.id || card.querySelector("a").hash] = [...found];
    card.style.cssText = "display: none";
  }
  for (const card of cards) card.style.cssText = "";
  for (const fold of document.querySelectorAll("details")) fold.open = false;
  return faults;
}"""


@contextlib.contextmanager
def chromium(**environment):
    program = shutil.which("chromium")
    if program is None:
        reason = "the browser test of the HTML report cannot run: there is no chromium on PATH"
        assert not os.environ.get("COVARIFY_REQUIRE_BROWSER"), reason
        warnings.warn(reason, stacklevel=1)  # By default, pytest does not say why it skips.
        pytest.skip(reason)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=program, args=_QUIET, env={**os.environ, **environment}
        )
        yield launched
        launched.close()


def faults(page):
    """By card: whether a formula overflows, is cut, or is not typeset."""
    return page.evaluate(_FAULTS)


def titles(page):
    return page.locator("article:not([hidden]) h4").all_text_contents()
