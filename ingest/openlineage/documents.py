"""Events as bytes: one JSON object, an array, or several of either in a row, as in JSON Lines."""

import json
import re
from collections.abc import Iterator

from lineage_catalog.catalog.errors import InvalidInputError

_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(parse_int=float)
"""No number is kept, and a float has no limit on its digits."""


def events_in(data: bytes) -> Iterator[object]:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise InvalidInputError("the events are not UTF-8 text") from None
    at = 0
    while (at := _past_space(text, at)) < len(text):
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InvalidInputError(f"the events are not JSON: {error}") from None
        except RecursionError:
            raise InvalidInputError("the events are nested too deeply") from None
        yield from value if isinstance(value, list) else [value]


def _past_space(text: str, at: int) -> int:
    return found.end() if (found := _SPACE.match(text, at)) else at
