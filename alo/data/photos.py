"""Turn whatever a camera or an editor saved into an upright RGB picture."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from alo.errors import UserError

MAX_PIXELS = 64_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
_ADVICE = "Use a JPEG, PNG, WebP, HEIC, GIF or TIFF file."
# ImageOps.exif_transpose also rewrites the other tags, and fails on a camera's malformed one.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def open_photo(source: str | Path | BinaryIO) -> Image.Image:
    """The first frame, turned by its EXIF tag, with transparency laid over white."""
    with _opened(source) as photo:
        return upright_rgb(photo)


def check_photo(source: str | Path | BinaryIO) -> None:
    """Raise what `open_photo` would, in less time."""
    with _opened(source) as photo:
        photo.draft(None, (1, 1))  # a JPEG then decodes at an eighth of its size
        _turn(photo)


@contextmanager
def _opened(source: str | Path | BinaryIO) -> Iterator[Image.Image]:
    from pillow_heif import register_heif_opener

    register_heif_opener()
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(source, formats=FORMATS) as photo,
        ):
            if photo.width * photo.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield photo
    except Image.DecompressionBombError:
        limit = MAX_PIXELS // 1_000_000
        raise UserError(f"That photo has over {limit} megapixels. Scale it down first.") from None
    except (FileNotFoundError, IsADirectoryError):
        raise UserError(f"There is no photo file at {source}.") from None
    except UnidentifiedImageError:
        raise UserError(f"That file is not a photo. {_ADVICE}") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, struct.error):
        raise UserError("That photo is damaged or cut short. Save or copy it again.") from None


def upright_rgb(photo: Image.Image) -> Image.Image:
    """A new picture without metadata, so that nothing turns it a second time."""
    turn = _turn(photo)
    photo = photo.copy() if turn is None else photo.transpose(turn)
    if photo.mode.startswith("I") or photo.mode == "F":
        # convert("RGB") would clip deep greys instead of scaling them.
        levels = np.nan_to_num(np.asarray(photo, dtype=np.float32))
        white = 65535 if photo.mode.startswith("I;16") else max(float(levels.max()), 1.0)
        photo = Image.fromarray((levels * (255 / white)).round().clip(0, 255).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    photo.info = {}
    return photo if photo.mode == "RGB" else photo.convert("RGB")


def _turn(photo: Image.Image) -> Image.Transpose | None:
    photo.load()  # a TIFF turns itself as it loads
    return _TURNS.get(photo.getexif().get(ExifTags.Base.Orientation, 1))
