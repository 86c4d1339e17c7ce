"""Letting a page of ours run its own inline code, and no other."""

import base64
import hashlib


def hash_source(code: str) -> str:
    """Return the source by which a Content-Security-Policy allows this inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
