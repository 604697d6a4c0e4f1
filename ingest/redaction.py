"""Takes passwords and keys out of the SQL text that goes into the graph."""

import re
from functools import lru_cache

_SECRET = r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|api_?key|access_?key|credentials?|密码)"
_STRING = r"""(?:'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*")"""
_HINT = re.compile(rf"{_SECRET}|://|crypt|hmac|dblink|openrowset|opendatasource", re.IGNORECASE)
_IN_URL = re.compile(r"(://[^/\s:@'\"]*:)[^\s'\"]*(?=@)")
_IN_SETTINGS = re.compile(rf"((?<=['\"\s;&?]){_SECRET}=)[^\s;&'\"]+", re.IGNORECASE)
_COMPARED = re.compile(rf"({_SECRET}[`\"\]']?\s*(?:=>?|<>|!=|\bLIKE\b)\s*(?:\w+\()?){_STRING}", re.IGNORECASE)
_TAKES_KEYS = re.compile(
    rf"\b\w*(?:crypt\w*|hmac\w*|openrowset|opendatasource)\((?:{_STRING}|[^()'\"]|\((?:{_STRING}|[^()'\"])*\))*+\)",
    re.IGNORECASE,
)
_ANY_STRING = re.compile(_STRING)


@lru_cache(maxsize=4096)
def redacted(text: str) -> str:
    if not _HINT.search(text):
        return text
    text = _TAKES_KEYS.sub(lambda call: _ANY_STRING.sub("'***'", call[0]), text)
    return _COMPARED.sub(r"\1'***'", _IN_SETTINGS.sub(r"\1***", _IN_URL.sub(r"\1***", text)))


def is_secret(key: str) -> bool:
    """Whether a setting of this name may hold one."""
    return re.search(_SECRET, key, re.IGNORECASE) is not None
