"""Cut folders into numbered zips of a stated size. `start.py` puts them together again."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from alo.experiments.packs import start

_PIECE = 1 << 20
_SPARE = 1 << 15  # for the first part's own files
_ENTRY = 128  # bytes of a zip's two records of an entry, beside its name


def write_parts(stages: Mapping[str, Path], out: Path, part_bytes: int, pack: str) -> list[Path]:
    """Each stage's files follow the last one's, so a stage can start before later parts arrive."""
    paths: list[Path] = []
    last_part = {}
    with ExitStack() as stack:
        parts: list[zipfile.ZipFile] = []
        room = 0
        written = set()  # two stages may need one trunk
        for stage, folder in stages.items():
            for name, piece in _pieces(folder, min(_PIECE, part_bytes // 8)):
                if name in written:
                    continue
                written.add(name)
                size = len(zlib.compress(piece, 1)) + 2 * len(name.encode()) + _ENTRY
                if size > room:
                    paths.append(out / start.part_name(len(paths) + 1))
                    part = zipfile.ZipFile(paths[-1], "w", zipfile.ZIP_DEFLATED, compresslevel=1)
                    parts.append(stack.enter_context(part))
                    part.comment, room = pack.encode(), part_bytes - _SPARE
                parts[-1].writestr(name, piece)
                room -= size
            last_part[stage] = len(parts)
        contents = {"format_version": start.FORMAT_VERSION, "pack": pack, "last_part": last_part}
        parts[0].writestr(start.CONTENTS, json.dumps(contents))
        parts[0].write(start.__file__, "__main__.py")
    return paths


def _pieces(folder: Path, size: int) -> Iterator[tuple[str, bytes]]:
    for path in sorted(one for one in folder.rglob("*") if one.is_file()):
        with path.open("rb") as file:
            for offset in range(0, max(path.stat().st_size, 1), size):
                yield f"{path.relative_to(folder).as_posix()}@{offset}", file.read(size)
