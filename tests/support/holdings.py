"""All that a user can read out of an installation, for comparing two of them."""

import hashlib
import json

import pytest

CAMPAIGN = "stored"
TABLES = ("tags", "annotations", "ledger", "queue", "rounds", "videos", "records", "viewers")
RANKINGS = (
    "viewers/u1/recommendations/",
    "videos/v1/similar/",
    "videos/v2/likely-viewers/",
)


def holdings(admin):
    def get(path):
        response = admin.get(path if path.startswith("http") else f"campaigns/{CAMPAIGN}/{path}")
        assert response.ok, response.text
        return response

    found = {path: get(path).json()["results"] for path in RANKINGS}
    for table in TABLES:
        found[table] = list(map(json.loads, get(f"exports/?table={table}&format=jsonl").text.splitlines()))
    found["analyses"] = admin.results(f"campaigns/{CAMPAIGN}/rounds/")
    found["media"] = [
        {"sha256": hashlib.sha256(get(annotation["video"]["media_url"]).content).hexdigest()}
        for annotation in admin.results(f"campaigns/{CAMPAIGN}/my/annotations/")
    ]
    return found


def assert_same(found, expected):
    """A later version may add columns, and another processor may round a score otherwise."""
    for name, rows in expected.items():
        assert rows and len(found[name]) == len(rows), name
        for now, then in zip(found[name], rows, strict=True):
            rounded = {
                key: pytest.approx(value, rel=1e-4) for key, value in then.items() if type(value) is float
            }
            assert {key: now[key] for key in then} == then | rounded, name
