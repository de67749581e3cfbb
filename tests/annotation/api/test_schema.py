import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from annotation.services import accounts, members
from tests.support.factories import make_member
from tests.support.furnished import furnish

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
EXAMPLES = os.environ.get("SCHEMA_EXAMPLES", "6")


@pytest.fixture
def schema(tmp_path):
    file = tmp_path / "schema.json"
    call_command("spectacular", "--validate", "--fail-on-warn", "--format", "openapi-json", "--file", file)
    return json.loads(file.read_text())


def pin_paths(schema, site):
    """Random ids would only ever be answered 404, so each path names something that exists."""
    known = {"slug": site.admin.campaign.slug, "video_id": "v0", "user_id": "u0"}
    for path, operations in schema["paths"].items():
        parts = path.split("/")
        for operation in operations.values():
            for parameter in (found for found in operation.get("parameters", []) if found["in"] == "path"):
                name = parameter["name"]
                before = parts[parts.index(f"{{{name}}}") - 1] if f"{{{name}}}" in parts else None
                if value := known.get(name) or site.ids.get(before):
                    parameter["schema"]["enum"] = [value]


@pytest.mark.django_db(transaction=True)
def test_generated_requests_meet_no_server_error_and_no_departure_from_the_schema(
    schema, live_server, tmp_path
):
    site = furnish()
    # The caller owns the claim and the annotation, and may not remove or demote itself.
    members.add_roles(site.admin.campaign, site.annotator.user, ["admin"])
    site.ids |= {"members": make_member(site.admin.campaign).pk, "tokens": 10**9}
    pin_paths(schema, site)
    (tmp_path / "pinned.json").write_text(json.dumps(schema))
    token = accounts.issue_token(site.annotator.user, "test")[1]
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", "pinned.json", "--url", live_server.url),
            *("--header", f"Authorization: Bearer {token}", "--checks", CHECKS, "--phases", "fuzzing"),
            *("--max-examples", EXAMPLES, "--seed", "1", "--suppress-health-check", "all", "--no-color"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
