"""What stands in the place of results."""

from html import escape


def draw_notice(message: str) -> str:
    return f'<p class="notice" role="alert">{escape(message)}</p>'


def draw_progress(trunk: str = "", done_bytes: int = 0, total_bytes: int = 0) -> str:
    words, bar = "Loading the models…", ""
    if trunk:
        words = f"First start: downloading {escape(trunk)}"
    if trunk and total_bytes:
        words += f", {done_bytes / 1e6:.0f} of {total_bytes / 1e6:.0f} MB"
        bar = f'<progress aria-hidden="true" value="{done_bytes}" max="{total_bytes}"></progress>'
    return f'<p class="waiting" role="status">{words}{bar}</p>'
