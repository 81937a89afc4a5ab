"""The OpenAPI document, and Schemathesis driving a running server from it."""

import asyncio
import re
import sys
from pathlib import Path

import jsonschema
import pytest

from tests.company import WORKSPACE
from tests.program import Program

CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance,ignored_auth"
WORDS = ["orders", "revenue", "region", "EMEA", "last month", "FROM orders", "viewer@example.com", "staff", "shop", "t"]
SETTINGS = """
dictionaries.words.values = {words}
generation.dictionaries.string = {{dictionary = "words", probability = 0.6}}
parameters = {{"query.mission" = "{mission}", "path.mission" = "{mission}", "path.result" = "{result}"}}
"""


async def test_the_document_has_every_action_and_describes_real_answers(world):
    document = (await Program(world).get("/openapi.json")).json
    answer = await Program.of(world, "viewer").ask("revenue by region", full=True)

    assert {f"/api/v1/actions/{action.name}" for action in world.sayso.registry} <= document["paths"].keys()
    (operation,) = document["paths"]["/api/v1/missions/{mission}/turns"].values()
    assert [each["name"] for each in operation["parameters"]] == ["mission"]
    assert operation["requestBody"]["content"]["application/json"]["schema"]["required"] == ["text"]
    jsonschema.validate(answer, operation["responses"]["2XX"]["content"]["application/json"]["schema"] | document)


@pytest.mark.services
@pytest.mark.parametrize("real_ids", [False, True])
async def test_schemathesis_finds_no_server_error(postgres_url, world, tmp_path, caplog, real_ids, pytestconfig):
    """On PostgreSQL, the stricter database. No folder or host is open, so no generated place is reached for."""
    await world.start(model=False, SAYSO_REQUESTS_PER_MINUTE="1000000", SAYSO_DATABASE_URL=postgres_url)
    await world.apply(WORKSPACE)
    admin = Program.of(world, "admin", "approve")
    answer = await admin.ask("revenue by region")
    result = answer["results"][0]["id"]
    ids = SETTINGS.format(words=[*WORDS, result], mission=answer["mission"], result=result)
    (tmp_path / "schemathesis.toml").write_text(ids if real_ids else "")
    examples = pytestconfig.getoption("--examples")
    only = ("--exclude-path-regex", "/logout|/delete_mission") if real_ids else ("--include-path-regex", r"\{|_mission")

    run = await asyncio.create_subprocess_exec(
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{world.address}/api/v1/openapi.json", *only),
        *("--header", f"Authorization: Bearer {admin.token}", "--checks", CHECKS, "--phases", "fuzzing"),
        *("--max-examples", str(examples), "--seed", "1", "--generation-database", "none", "--no-color"),
        *("--suppress-health-check", "all", "--no-shrink"),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
    )
    report = (await run.communicate())[0].decode()

    assert run.returncode == 0, report
    assert int(re.search(r"(\d+) generated", report)[1]) > 5 * examples
    assert (await admin.get("/me")).status == 200
    assert not [record for record in caplog.records if record.levelname == "ERROR" and "aiohttp" not in record.name]
