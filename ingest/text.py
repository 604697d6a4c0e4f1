"""Files as people save them."""

import codecs
import re

from lineage_catalog.catalog.errors import InvalidInputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LINE_END = re.compile(r"\r+\n|\r")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_PAIR_IN_A_WORD = re.compile(rb"(?<=[A-Za-z])[\xc0-\xff]{2}(?=[a-z])")  # as in größe
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_LFS_POINTER = re.compile(
    rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n"
    rb"(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"
)
_MOST_BYTES = 500 * 2**20


class UnreadableError(InvalidInputError):
    """A file's content can't be had as text. The message names the cause."""

    def __init__(self, cause: str, *, salvaged: str | None = None, binary: bool = False) -> None:
        super().__init__(cause)
        self.salvaged = salvaged
        """Its text with the undecodable bytes replaced: good for finding names in, never for analysis.

        None where the content was not to be had at all.
        """
        self.binary = binary


def check_size(size: int) -> None:
    """Refuse a file that is too large to hold in memory."""
    if size > _MOST_BYTES:
        raise UnreadableError(f"it is over {_MOST_BYTES // 2**20} MB: exclude it, or split it up")


def lfs_object(data: bytes) -> str | None:
    """The id of the content that a Git LFS pointer stands for, or None for any other file."""
    pointer = _LFS_POINTER.fullmatch(data)
    return pointer[1].decode() if pointer else None


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16, UTF-32, GBK or Windows-1252, and end every line with a line feed."""
    if lfs_object(data):
        raise UnreadableError("it is a Git LFS pointer, not the content: run `git lfs pull`")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise UnreadableError(
            f"line {line} is not {encoding.removesuffix('-sig').upper()} like the rest, or the file is in an encoding "
            "other than UTF-8, UTF-16, GBK and Windows-1252: save it as UTF-8",
            salvaged=data.decode(encoding, "replace"),
        ) from None
    text = text.rstrip("\x00\x1a")
    if "\x00" in text or len(_CONTROL.findall(text, 0, 4096)) > 40:
        raise UnreadableError("it is a binary file, not text", salvaged=text, binary=True)
    return (_LINE_END.sub("\n", text) if "\r" in text else text).replace("\ufeff", "")


def _unmarked(data: bytes) -> str:
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) // 8 and min(even, odd) < max(even, odd) // 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    if b"\x00" in start.rstrip(b"\x00"):
        return "latin-1"  # binary: any byte will do, as it is refused once decoded
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    # Mostly valid UTF-8 with a few stray bytes is a mixed file. Read as anything else, all its names would be wrong.
    if not broken or broken * 5 <= sum(character > "\x7f" for character in text):
        return "utf-8"
    return "gb18030" if _looks_chinese(data) else "cp1252"


def _looks_chinese(data: bytes) -> bool:
    """Chinese takes two high bytes a character, where Western text has its accents one at a time."""
    runs = [len(run) for run in _HIGH_RUN.findall(_PAIR_IN_A_WORD.sub(b"\x80", data))]
    if sum(length for length in runs if length > 1) * 2 <= sum(runs):
        return False
    try:
        text = data.decode("gb18030")
    except UnicodeDecodeError:
        return max(runs) > 3  # so that the error names the line
    wide = [character for character in text if character > "\x7f"]
    common = sum(1 for character in wide if character.encode("gb2312", "ignore"))
    return common * 2 > len(wide)
