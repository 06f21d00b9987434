from pathlib import Path

from alo.data.tables import spreadsheet_text


def write_csv(path, columns, rows):
    Path(path).write_bytes(spreadsheet_text(columns, rows).encode())
