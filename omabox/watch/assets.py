"""The live page as one document, with a policy that lets it run its own code and no other."""

import base64
import hashlib
from pathlib import Path

HERE = Path(__file__).parent
# They are joined into one script, in this order.
SCRIPTS = (
    *("picture.js", "connection.js", "view.js", "mouse.js", "touch.js"),
    *("keyboard.js", "clipboard.js", "status.js", "page.js"),
)


def _read(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")


def page_and_policy() -> tuple[str, str]:
    style, script = _read("page.css"), "\n".join(map(_read, SCRIPTS))
    hashes = [base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script)]
    policy = "style-src 'sha256-{}'; script-src 'sha256-{}'; connect-src 'self'; img-src data:".format(*hashes)
    return f"{_read('page.html')}<style>{style}</style><script>{script}</script>", policy
