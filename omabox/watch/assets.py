"""The live page as one document, with a policy that lets it run its own code and no other."""

from pathlib import Path

from omabox.text.content_policy import hash_source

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
    policy = f"style-src {hash_source(style)}; script-src {hash_source(script)}; connect-src 'self'; img-src data:"
    return f"{_read('page.html')}<style>{style}</style><script>{script}</script>", policy
