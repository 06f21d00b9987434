"""One-click downloads that are made on request and never touch the server's disk."""

import base64
import json
import mimetypes
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import gradio as gr

from alo.report.style import FORMATS, figure_bytes

from . import widgets
from .messages import friendly


def download_buttons(
    name: str | Callable[..., str], makers: Mapping[str, Callable[..., Any]], inputs: Sequence[Any]
) -> gr.Row:
    """A row of buttons, one for each file extension in `makers`, that save `name.extension`.

    `name` may be a function of the values of `inputs`, which says in words what the file holds.
    A maker is called with the values of `inputs`, and may raise `UserError`. It returns a
    matplotlib figure for png, svg and pdf, a JSON value for json, or else text or bytes.
    """
    with gr.Row(elem_classes="downloads") as row:
        widgets.html("Download", kind="downloads-label")
        parcel = gr.JSON(visible=False)
        clicks = [
            gr.Button(extension.upper(), size="sm", scale=0, min_width=0)
            .click(
                friendly(partial(_parcel, name, extension, make)),
                list(inputs),
                parcel,
                concurrency_id=f"downloads-{extension in FORMATS}",  # no file waits for a figure
                concurrency_limit=4,
            )
            .success
            for extension, make in makers.items()
        ]
    for on_success in clicks:
        on_success(None, parcel, js="(parcel) => window.aloLab.save(parcel)")
    return row


def file_bytes(extension: str, content: Any) -> bytes:
    if isinstance(content, bytes):
        return content
    if extension in FORMATS:
        return figure_bytes(content, extension)
    if extension == "json":
        content = json.dumps(content, indent=1, ensure_ascii=False) + "\n"
    return content.encode()


def _parcel(name: Any, extension: str, make: Callable[..., Any], *values: Any) -> dict[str, str]:
    content = file_bytes(extension, make(*values))
    words = f"alo {name(*values)}" if callable(name) else name
    file_name = "-".join(re.findall(r"\w+", words.lower()))[:80].rstrip("-") + f".{extension}"
    return {
        "name": file_name,
        "type": mimetypes.guess_type(file_name)[0] or "application/octet-stream",
        "base64": base64.b64encode(content).decode(),
    }
