import gzip
import json

import pytest


@pytest.fixture
def saved(tmp_path):
    """Save bytes, text or a JSON value under a name, gzipped if the name says so."""

    def save(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        if isinstance(content, str):
            content = content.encode()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return save
