"""Find an answer in its passage when the file gives no offset, or a wrong one."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from alo.data.examples import Answer

_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


def occurrences(passage: str, text: str) -> list[Answer]:
    """The best matches. Whole words come before parts of words, and exact spelling before loose.

    A loose match may differ in case, spacing, curly quotes, or how an accent is encoded.
    """
    exact = [Answer(text, start) for start in _starts(passage, text)]
    if whole := [one for one in exact if is_whole(passage, one)]:
        return whole
    (folded, origins), (wanted, _) = _folded(passage), _folded(text)
    spans = ((origins[start], origins[start + len(wanted)]) for start in _starts(folded, wanted))
    loose = [Answer(passage[start:end], start) for start, end in spans if start < end]
    return [one for one in loose if is_whole(passage, one)] or exact or loose


def occurrences_near(passage: str, text: str, offset: int) -> list[Answer]:
    """Enough of `occurrences` to hold the one nearest to `offset`, and a second if there is one.

    A common word in a long passage then costs no more than a rare one.
    """

    def first_whole(starts: Iterator[int]) -> list[Answer]:
        found = (Answer(text, start) for start in starts)
        return list(islice((one for one in found if is_whole(passage, one)), 2))

    offset = max(offset, 0)
    before = first_whole(_starts_before(passage, text, offset))[::-1]
    return before + first_whole(_starts(passage, text, offset)) or occurrences(passage, text)


def is_whole(passage: str, answer: Answer) -> bool:
    """Whether neither end of the answer lies inside a word."""
    return not any(
        0 < offset < len(passage) and all(map(_is_in_word, passage[offset - 1 : offset + 1]))
        for offset in (answer.start, answer.end)
    )


def _is_in_word(character: str) -> bool:
    if unicodedata.east_asian_width(character) == "W":  # these scripts put no space between words
        return False
    return character.isalnum() or bool(unicodedata.combining(character))


def _starts_before(text: str, part: str, offset: int) -> Iterator[int]:
    while part and (offset := text.rfind(part, 0, offset + len(part) - 1)) >= 0:
        yield offset


def _starts(text: str, part: str, offset: int = 0) -> Iterator[int]:
    start = text.find(part, offset) if part else -1
    while start >= 0:
        yield start
        start = text.find(part, start + len(part))


@lru_cache(maxsize=4)
def _folded(text: str) -> tuple[str, list[int]]:
    """The text as loose matches see it, and the offset in `text` of each character and the end."""
    pieces: list[str] = []
    origins: list[int] = []
    for offset, character in enumerate(text.translate(_PLAIN_QUOTES)):
        piece = " " if character.isspace() else unicodedata.normalize("NFD", character).casefold()
        if piece != " " or pieces[-1:] != [" "]:
            pieces.append(piece)
            origins += [offset] * len(piece)
    return "".join(pieces), [*origins, len(text)]
