"""Every error, as an RFC 9457 problem."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from lineage_catalog.catalog import errors

_MEDIA_TYPE = "application/problem+json"
_RETRY_SECONDS = 5
_STATUSES: dict[type, int] = {
    errors.UnknownNameError: 404,
    errors.AmbiguousNameError: 409,
    errors.RefusedError: 409,
    errors.InvalidInputError: 422,
    errors.UnavailableError: 503,
    errors.FormatError: 503,
    errors.TimeLimitError: 504,
}
_MEANINGS = {
    404: "Nothing has that name. `candidates` holds the nearest names.",
    409: "Several things have that name. They are the `candidates`.",
    422: "The request makes no sense. `detail` says why.",
    503: "Neo4j is down, or holds something that this version cannot read.",
    504: "The query ran past its time limit.",
}


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    candidates: list[str] | None = Field(default=None, description="Of an unknown or ambiguous name.")


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for the problems that it can give."""
    return {status: {"model": ProblemDetails, "description": _MEANINGS[status]} for status in statuses}


def with_media_type(spec: dict[str, Any]) -> dict[str, Any]:
    """Correct an OpenAPI spec: FastAPI files every model under the media type of the route's success."""
    for operations in spec["paths"].values():
        for operation in operations.values():
            for status, response in operation["responses"].items():
                if int(status) >= 400 and "application/json" in response["content"]:
                    response["content"] = {_MEDIA_TYPE: response["content"]["application/json"]}
    return spec


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(errors.LineageError)(_lineage_error)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(HTTPException)(_http_error)
    app.exception_handler(Exception)(_unexpected_error)


async def _lineage_error(_request: Request, error: errors.LineageError) -> Response:
    status = next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 500)
    return _problem(
        status,
        str(error),
        candidates=error.candidates if isinstance(error, errors.NameLookupError) else None,
        headers={"Retry-After": str(_RETRY_SECONDS)} if status == 503 else None,
    )


async def _invalid_request(_request: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):
        return _problem(422, "body: send JSON, with Content-Type: application/json")
    return _problem(422, "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()))


async def _http_error(request: Request, error: HTTPException) -> Response:
    return _problem(error.status_code, f"{request.method} {request.url.path}: {error.detail}", headers=error.headers)


async def _unexpected_error(_request: Request, _error: Exception) -> Response:
    return _problem(500, "The server failed unexpectedly. Its log has the cause.")


def _problem(
    status: int, detail: str, *, candidates: list[str] | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    problem = ProblemDetails(title=HTTPStatus(status).phrase, status=status, detail=detail, candidates=candidates)
    return Response(problem.model_dump_json(exclude_none=True), status, headers, _MEDIA_TYPE)
