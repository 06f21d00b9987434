"""Half-precision rows by key, in the feature cache. Several processes may add to one store."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
from filelock import FileLock

from alo.errors import UserError
from alo.features.cache_limit import cache_entry
from alo.storage import fingerprint, writing_to

FORMAT_VERSION = 1


class RowStore:
    """Rows are appended to one file. They count once the index has committed them."""

    def __init__(self, kind: str, *owner: object) -> None:
        folder = cache_entry(f"{kind}-{fingerprint(FORMAT_VERSION, owner)}")
        self._rows = folder / "rows"
        self._rows.touch()
        with FileLock(folder / "lock"), self._writing():
            self._index = sqlite3.connect(folder / "index", timeout=600)
            if not self._is_sound():
                self._index.close()
                (folder / "index").unlink()
                self._index = sqlite3.connect(folder / "index", timeout=600)
            self._index.execute(
                "CREATE TABLE IF NOT EXISTS photo (key PRIMARY KEY, first, count, width)"
            )
        self._forget_lost_rows()

    def close(self) -> None:
        self._index.close()

    def has(self, key: str) -> bool:
        return bool(self._index.execute("SELECT 1 FROM photo WHERE key = ?", (key,)).fetchall())

    def first_row(self, key: str) -> int:
        return self._index.execute("SELECT first FROM photo WHERE key = ?", (key,)).fetchall()[0][0]

    def places(self) -> dict[str, tuple[int, int]]:
        return {
            row[0]: row[1:] for row in self._index.execute("SELECT key, first, count FROM photo")
        }

    def add(self, entries: Iterator[tuple[str, np.ndarray]], at_once: int = 16) -> None:
        while chunk := list(islice(entries, at_once)):
            with self._writing(), self._index, self._rows.open("r+b") as file:
                self._index.execute("BEGIN IMMEDIATE")
                end, width = self._shape()
                file.seek(end * width * 2)
                for key, rows in chunk:
                    width = width or rows.shape[1]
                    if rows.shape[1] != width:
                        raise UserError(f"The regions of photo {key} are not {width} wide.")
                    if not self.has(key):
                        file.write(rows.astype(np.float16).tobytes())
                        entry = (key, end, len(rows), width)
                        self._index.execute("INSERT INTO photo VALUES (?, ?, ?, ?)", entry)
                        end += len(rows)

    def rows(self) -> np.ndarray:
        return np.memmap(self._rows, np.float16, "r", shape=self._shape())

    def _is_sound(self) -> bool:
        try:
            return self._index.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        except sqlite3.OperationalError:  # it is busy, or the disk is at fault
            raise
        except sqlite3.DatabaseError:
            return False

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with writing_to(self._rows):
                yield
        except sqlite3.OperationalError as error:
            raise UserError(f"The cache in {self._rows.parent} is unusable: {error}.") from None

    def _forget_lost_rows(self) -> None:
        """A file that was cut short, or deleted, is filled again. Rows precede their entries."""
        end, width = self._shape()
        if end * width * 2 > self._rows.stat().st_size:
            with self._index:
                self._index.execute("BEGIN IMMEDIATE")
                lost = "DELETE FROM photo WHERE (first + count) * width * 2 > ?"
                self._index.execute(lost, (self._rows.stat().st_size,))

    def _shape(self) -> tuple[int, int]:
        last = "SELECT first + count, width FROM photo ORDER BY rowid DESC LIMIT 1"
        rows = self._index.execute(last).fetchall()
        return rows[0] if rows else (0, 0)
