"""What one visitor may ask of the server. Spaces are public, so their limits are tighter."""

import os
import threading
from dataclasses import dataclass

from alo.errors import UserError
from alo.inference import limits as library


@dataclass(frozen=True)
class Limits:
    upload_megabytes: int
    passage_characters: int | None  # None leaves the library's own limit
    own_models: int  # trained, uploaded or named by one visitor; the oldest make way
    own_model_megabytes: int  # over all visitors; those idle longest make way
    waiting_requests: int
    stored_photos: int  # uploads kept for further questions, over all visitors
    upload_minutes: int  # how long an uploaded file stays on disk
    stored_megabytes: int  # of uploaded files, over all visitors; the oldest make way


LOCAL = Limits(
    upload_megabytes=200,
    passage_characters=None,
    own_models=12,
    own_model_megabytes=1500,
    waiting_requests=512,
    stored_photos=200,
    upload_minutes=180,
    stored_megabytes=2000,
)
HOSTED = Limits(
    upload_megabytes=30,
    passage_characters=10_000,
    own_models=6,
    own_model_megabytes=1000,
    waiting_requests=256,
    stored_photos=100,
    upload_minutes=60,
    stored_megabytes=600,
)

# A comparison is checked as it arrives, and only then waits for its turn at the models.
# So a refusal never stands in line.
OPEN_COMPARISONS = 64
OPEN_UPLOADS = 4  # each is held in memory while it waits
turn = threading.BoundedSemaphore(2)


def on_spaces() -> bool:
    return bool(os.environ.get("SPACE_ID"))


def current() -> Limits:
    return HOSTED if on_spaces() else LOCAL


def check_passage(passage: str) -> None:
    limit = current().passage_characters
    if limit is not None and len(passage) > limit:
        raise UserError(
            f"The passage has {len(passage):,} characters, and this server takes {limit:,}. "
            "Shorten it, or run ALO Lab on your own machine."
        )
    library.check_passage(passage)
