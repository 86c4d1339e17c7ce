"""A tab's latest console messages and requests. Those that are problems are also reported."""

from collections import deque
from collections.abc import Callable

import msgspec

from omabox.actions.browser import ConsoleMessage, Request
from omabox.actions.problems import Problem
from omabox.elements.browser import problems
from omabox.elements.browser.cdp import Params

MAX_KEPT = 1000
MAX_MESSAGE_LENGTH = 2000
Reporter = Callable[[Problem], None]


class Records:
    def __init__(self, tab: int, report: Reporter) -> None:
        self._tab, self._report = tab, report
        self.console: deque[ConsoleMessage] = deque(maxlen=MAX_KEPT)
        # By CDP's id for each, the oldest first.
        self.requests: dict[str, Request] = {}

    def on_request(self, event: Params) -> None:
        request = event["request"]
        self.requests[event["requestId"]] = Request(request["method"], request["url"][:MAX_MESSAGE_LENGTH])
        if len(self.requests) > MAX_KEPT:
            del self.requests[next(iter(self.requests))]

    def on_response(self, event: Params) -> None:
        if request := self.requests.get(event["requestId"]):
            request.status = event["response"]["status"]
            self.report_if_failed(request)

    def report_if_failed(self, request: Request) -> None:
        self._report_if_any(problems.of_request(self._tab, request))

    def on_console(self, event: Params) -> None:
        frames = event.get("stackTrace", {}).get("callFrames") or [{}]
        self._log(event["type"], " ".join(map(_format_value, event["args"])), frames[0])

    def on_exception(self, event: Params) -> None:
        self._log("error", describe_exception(event["exceptionDetails"]), event["exceptionDetails"])

    def on_log(self, event: Params) -> None:
        entry = event["entry"]
        # A failed request is a problem already, and the browser's own warnings are only advice.
        is_a_problem = entry["level"] == "error" and not (entry["source"] == "network" and "networkRequestId" in entry)
        self._log(entry["level"], entry["text"], entry, may_be_a_problem=is_a_problem)

    def _report_if_any(self, problem: Problem | None) -> None:
        if problem:
            self._report(problem)

    def _log(self, level: str, text: str, where: Params, *, may_be_a_problem: bool = True) -> None:
        line = f":{where['lineNumber'] + 1}" if "lineNumber" in where else ""
        source = f"{where['url'][:200]}{line}" if where.get("url") else ""
        self.console.append(ConsoleMessage(level, text[:MAX_MESSAGE_LENGTH], source))
        if may_be_a_problem:
            self._report_if_any(problems.of_message(self._tab, self.console[-1]))


def _format_value(value: Params) -> str:
    if "value" in value:
        return value["value"] if isinstance(value["value"], str) else msgspec.json.encode(value["value"]).decode()
    if (preview := value.get("preview")) and value.get("subtype") in (None, "array"):
        if value.get("subtype") == "array":
            return "[" + ", ".join(item.get("value", "") for item in preview["properties"]) + "]"
        return "{" + ", ".join(f"{item['name']}: {item.get('value', '')}" for item in preview["properties"]) + "}"
    return str(value.get("description", value["type"]))


def describe_exception(details: Params) -> str:
    return _format_value(details["exception"]) if "exception" in details else str(details["text"])
