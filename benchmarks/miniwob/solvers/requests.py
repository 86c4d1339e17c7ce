"""Understanding a request about an email, as people phrased it. These rules stand in for a model's English."""

import re
from dataclasses import dataclass
from typing import Literal

DELETING = re.compile(r"\b(delet|trash|remov|eras|rid of|discard|throw|toss|don't want|out of|bin\b)", re.IGNORECASE)
STARRING = re.compile(r"\b(import|star(red)?\b|flag|priorit|mark\b|favorite)", re.IGNORECASE)
AFTER_SENDER = re.compile(r"'?s\b| (sent|wrote|has|e-?mail|wants his)")
NAME = r"[A-Z][a-z]+(?:[- ][A-Z][a-z]+)?"
# These are capitalised at the start of a sentence, or by mistake, and are nobody's name.
ORDINARY_WORD = re.compile(
    r"\b(Can|Copy|Could|Emails?|Find|Forward|Get|Give|Go|Grab|Have|Inbox|Let|Locate|Look|Mail|Make|My|Navigate|Open"
    r"|Pass|Please|Primary|Pull|Resend|Search|Send|Share|Take|The|Then|There|To|Transfer|Use|Will|Would|You)\b"
)


@dataclass
class Request:
    action: Literal["reply", "forward", "delete", "star"]
    sender: str
    # The text of a reply, or the person to forward to.
    detail: str = ""


def understand(sentence: str, senders: list[str]) -> Request:
    """Work out what to do with whose email. `senders` are the names in the inbox."""
    quotation = re.search('"+(.*?)"', sentence)
    rest = sentence.replace(quotation[0], "") if quotation else sentence
    mentioned = [sender for sender in senders if re.search(rf"\b{re.escape(sender)}s?\b", rest)]
    # Both people of a forwarded email may be in the inbox.
    sender = max(mentioned, key=lambda name: (_sounds_like_sender(name, rest), len(name)))
    rest = re.sub(rf"\b{re.escape(sender)}s?\b", "", rest, count=1)
    if quotation:
        return Request("reply", sender, quotation[1])
    if DELETING.search(rest):
        return Request("delete", sender)
    if STARRING.search(rest):
        return Request("star", sender)
    return Request("forward", sender, _recipient(rest))


def _sounds_like_sender(name: str, sentence: str) -> bool:
    before, _, after = sentence.partition(name)
    return before.endswith(("from ", "by ", "of ")) or bool(AFTER_SENDER.match(after))


def _recipient(sentence: str) -> str:
    without_ordinary = ORDINARY_WORD.sub(",", sentence)
    names: list[str] = re.findall(f"to ({NAME})", without_ordinary) or re.findall(NAME, without_ordinary)
    return names[-1]
