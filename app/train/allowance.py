"""What one visitor may train. Spaces are public, so their limits are tighter."""

from dataclasses import dataclass

from .. import limits


@dataclass(frozen=True)
class Allowance:
    steps: int
    minutes: int  # of one run
    rows: int
    photos: int
    unpacked_megabytes: int
    batch: int = 256
    reader_batch: int = 16
    at_once: int = 2  # runs, over all visitors
    waiting: int = 30

    @property
    def unpacked_bytes(self) -> int:
        return self.unpacked_megabytes * 10**6


_LOCAL = Allowance(steps=3000, minutes=30, rows=20_000, photos=2000, unpacked_megabytes=400)
_HOSTED = Allowance(steps=1500, minutes=5, rows=2000, photos=200, unpacked_megabytes=60)


def current() -> Allowance:
    return _HOSTED if limits.on_spaces() else _LOCAL
