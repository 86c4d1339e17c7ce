"""REST's responses in JSON, and the errors that only HTTP has."""

from collections.abc import Mapping

import msgspec
from starlette.responses import Response

from omabox.actions.base import Failure
from omabox.api import hints
from omabox.errors import InternalError, OmaboxError
from omabox.serve.routes import OTHER_FAILURE, STATUSES, ErrorBody, ErrorDetails


class Unauthorized(OmaboxError):
    pass


class NotFound(OmaboxError):
    pass


class WrongMethod(OmaboxError):
    pass


class TooLarge(OmaboxError):
    pass


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value) + b"\n", status, headers, "application/json")


def error_response(error: OmaboxError, headers: Mapping[str, str] | None = None) -> Response:
    told = Failure.of(hints.respell_error(error, "rest"))
    statuses = (STATUSES[kind.__name__] for kind in type(error).__mro__ if kind.__name__ in STATUSES)
    # Programs know an internal error by its status alone.
    kind = OmaboxError if isinstance(error, InternalError) else type(error)
    details = ErrorDetails(kind.__name__, told.problem, told.hint, told.detail, error.exit_code)
    return json_response(ErrorBody(details), next(statuses, OTHER_FAILURE), headers)
