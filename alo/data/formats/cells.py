"""Answers as tools write them: lists and objects, also printed into a table's cell."""

import ast
import json
import re
from typing import Any

_MAX_CHARACTERS = 100_000
_ITEM = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[\d.]+|[}\])]"""
# NumPy prints a list with no commas, which Python would read as one long string.
_BEFORE_NEXT_ITEM = re.compile(rf"""({_ITEM})(\s+(?=['"\d{{\[-]))?""")
_TEXT_KEYS = ("text", "answer", "choices", "label")


def unpacked(cell: Any) -> Any:
    """What a cell prints as JSON, Python or NumPy. It is parsed, never run. Other text stays."""
    if (
        not isinstance(cell, str)
        or cell.strip()[:1] not in ("[", "{")
        or len(cell) > _MAX_CHARACTERS
    ):
        return cell
    try:
        try:
            return json.loads(cell, parse_float=str)
        except json.JSONDecodeError:
            text = _BEFORE_NEXT_ITEM.sub(
                lambda found: found[1] + "," * bool(found[2]), cell.strip()
            )
            return _literal(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return cell


def spans_of(answer: Any, start: Any = None) -> list[tuple[Any, Any]]:
    """Each answer's text and offset, from values, objects, or lists of either."""
    if isinstance(answer, dict):
        key = next((key for key in _TEXT_KEYS if key in answer), "text")
        return spans_of(answer[key], answer.get("answer_start", answer.get("start")))
    if not isinstance(answer, list):
        return [(answer, next(iter(start), None) if isinstance(start, list) else start)]
    starts = iter(start if isinstance(start, list) else [start])
    return [span for one in answer for span in spans_of(one, next(starts, None))]


def _literal(node: ast.expr | None) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return list(map(_literal, items))
        case ast.Dict(keys, values):
            return {str(_literal(k)): _literal(v) for k, v in zip(keys, values, strict=True)}
        case ast.Call(args=[first]):  # array([…], dtype=…), or np.str_("…")
            return _literal(first)
        case ast.Constant(str() | int() | float() | None) | ast.UnaryOp():
            return ast.literal_eval(node)
    raise ValueError("no literal")
