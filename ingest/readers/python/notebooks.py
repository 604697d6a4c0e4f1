"""Jupyter and Databricks notebooks as plain Python, each line of code on the line that it has in the file."""

import ast
import json
import re
import warnings

SQL_CELL = "_sql_cell"
"""The function that an SQL cell becomes a call of."""
BAD_CELL = "_bad_cell"

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SOURCE = re.compile(rf'(?<!\\)"source"\s*:\s*(\[(?:[\s,]*+{_STRING})*+\s*\]|{_STRING})')
_SQL_MAGIC = re.compile(r"\s*%%?(?:spark)?sql\b(?:[ \t]+(?:--?\w+|\w+://|\w+[ \t]*<<).*)?")
_LINE_MAGIC = re.compile(r"(\s*)(?:\w+\s*=\s*)?(?:%[a-z]\w*(?:\s|$)|![^=]|\?)")
_Cell = list[tuple[int, str]]


def as_python(path: str, text: str) -> str:
    """Raises ValueError for a notebook that is not JSON."""
    if path.endswith(".ipynb"):
        cells = _jupyter(text)
    elif text.startswith("# Databricks notebook source"):
        cells = _databricks(text)
    else:
        return text
    lines: list[str] = []
    for cell in cells:
        for number, line in _checked(_python(cell)):
            lines += [*[""] * (number - 1 - len(lines)), line]
    return "\n".join(lines)


def _checked(cell: _Cell) -> _Cell:
    """A cell that can't be parsed doesn't cost the others."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse("\n".join(line for _, line in cell))
    except SyntaxError as error:
        return [(cell[min(error.lineno or 1, len(cell)) - 1][0], f"{BAD_CELL}()")]
    return cell


def _jupyter(text: str) -> list[_Cell]:
    book = json.loads(text)
    if not isinstance(book, dict) or not isinstance(book.get("cells"), list):
        raise ValueError
    cells, places = [], _SOURCE.finditer(text)
    line, offset = 1, 0
    for cell in book["cells"]:
        source = cell.get("source") if isinstance(cell, dict) else None
        place = next((found for found in places if json.loads(found[1]) == source), None) if source else None
        if place is None or cell.get("cell_type") != "code":
            continue
        start = text.find('"', place.start(1))
        line, offset = line + text.count("\n", offset, start), start
        cells.append(list(enumerate("".join(source or ()).split("\n"), line)))
    return cells


def _databricks(text: str) -> list[_Cell]:
    cells: list[_Cell] = [[]]
    for number, line in enumerate(text.split("\n")[1:], 2):
        if line.startswith("# COMMAND --"):
            cells.append([])
        elif not line.startswith("# DBTITLE"):
            cells[-1].append((number, re.sub("^# MAGIC ?", "", line)))
    return cells


def _python(cell: _Cell) -> _Cell:
    while cell and not cell[0][1].strip():
        cell = cell[1:]
    if not cell:
        return []
    (number, first), rest = cell[0], cell[1:]
    if magic := _SQL_MAGIC.match(first):
        lines = [
            line.replace("\\", "\\\\").replace('"', '\\"') for line in [first[magic.end() :], *dict(rest).values()]
        ]
        lines[0] = f'{SQL_CELL}("""{lines[0]}'
        lines[-1] += '""")'
        return list(enumerate(lines, number))
    if run := re.match(r"%run\s+[\"']?([\w./-]+)", " ".join(line for _, line in cell)):
        steps = run[1].removesuffix(".py").split("/")
        names = [step for step in steps if step.strip(".")]
        dots = "." * (1 + steps.count("..")) if steps[0] else ""
        return [(number, f"from {dots}{'.'.join(names)} import *")] if all(map(str.isidentifier, names)) else []
    if re.match(r"%%?(?:md|sh|bash|scala|r|fs|html|writefile|configure)\b", first):
        return []
    return [
        (number, f"{magic[1]}pass" if (magic := _LINE_MAGIC.match(line.replace("%%", "%", 1))) else line)
        for number, line in cell
    ]
