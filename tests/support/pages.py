"""Helpers for the tests of web pages."""

import shutil
from pathlib import Path

# Keeps what the page receives, but only from real input.
LOG = "<script>log = []; note = (what, e = event) => e.isTrusted && log.push(what)</script>"
AT_ONCE = {"timeout": 0}


def node_modules():
    return next(folder for folder in Path(shutil.which("esbuild")).resolve().parents if folder.name == "node_modules")


def lines(browser, **options):
    """Return a snapshot's lines below the page's own, without their refs and indentation."""
    elements = browser.snapshot(**options).elements[1:]
    return [str(each).removesuffix(f" {each.ref}").replace(" [focused]", "") for each in elements]
