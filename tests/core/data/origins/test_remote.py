"""Sources at http(s) addresses, in buckets and in Iceberg catalogs, each against a server on loopback."""

from decimal import Decimal

import pytest
from aiohttp import web

from bots.web import listening
from core.errors import Refusal
from tests.typist import Typist
from tests.world import apply_text

CSV = "code;amount\n007;1,50\n008;2,25\n"


async def rows(sayso, sql):
    admin = Typist(sayso, "admin")
    said = await admin.says(f"sql {sql}")
    assert admin.answer.results, said
    return admin.answer.results[0].rows.rows


async def copied_anew(sayso, name):
    """The tables that reading the source again gives a new version."""
    old = (await sayso.db.read(sayso.views.snapshot)).workspace
    copied = await sayso.copier.copy(name, old.rules.sources[name], old.tables)
    return [
        (table.name, table.row_count) for table in copied.tables.values() if table.file != old.tables[table.id].file
    ]


@pytest.fixture
async def site():
    asked = []

    async def serve(request):
        asked.append((request.host, request.path, request.headers.get("Authorization")))
        if request.path == "/moved.csv":
            raise web.HTTPFound(f"http://localhost:{request.url.port}/fees.csv")
        if request.path == "/half.csv":
            response = web.StreamResponse(headers={"Content-Length": "999"})
            await response.prepare(request)
            await response.write(CSV.encode())
            request.transport.close()
            return response
        pages = {"/fees.csv": CSV, "/export": CSV, "/login.csv": "<!DOCTYPE html><html><body>Sign in</body></html>"}
        return web.Response(
            text=pages.get(request.path), status=200 if request.path in pages else 404, content_type="text/csv"
        )

    application = web.Application()
    application.router.add_get("/{name}", serve)
    async with listening(application, "127.0.0.1", 0) as address:
        yield address, asked


async def test_a_web_file_is_read_like_a_local_one_and_kept_while_unchanged(sayso, company, site):
    text = f"sources: {{web: {{url: '{site[0]}/export'}}}}"
    await apply_text(sayso, company, text)

    assert await rows(sayso, "FROM export") == (("007", "1.50"), ("008", "2.25"))
    assert await copied_anew(sayso, "web") == []


@pytest.mark.parametrize(
    ("name", "said"), [("gone.csv", "answered 404"), ("login.csv", "page"), ("half.csv", "broke off")]
)
async def test_what_is_not_the_file_is_refused(sayso, company, site, name, said):
    with pytest.raises(Refusal, match=said):
        await apply_text(sayso, company, f"sources: {{web: {{url: '{site[0]}/{name}'}}}}")


async def test_a_password_does_not_follow_a_redirect(sayso, company, site, monkeypatch):
    address, asked = site
    monkeypatch.setenv("FEES_PASSWORD", "p@ss")
    await apply_text(
        sayso, company, f"sources: {{web: {{url: '{address.replace('//', '//me:${FEES_PASSWORD}@')}/moved.csv'}}}}"
    )

    assert [authorization for *_, authorization in asked] == ["Basic bWU6cEBzcw==", None]


async def test_a_confined_source_is_not_redirected_out_of_the_allowed_hosts(sayso, company, site):
    address, asked = site
    await apply_text(sayso, company, f"allowed: {{hosts: ['{address.removeprefix('http://')}']}}")
    text = f"sources: {{web: {{url: '{address}/moved.csv', confined: true}}}}"

    with pytest.raises(Refusal, match=r"localhost:\d+ is not a host"):
        await apply_text(sayso, company, text)
    assert [path for _, path, _ in asked] == ["/moved.csv"]


@pytest.mark.services
async def test_a_prefix_in_s3_gives_a_table_for_each_file_and_only_changed_ones_are_fetched(
    sayso, company, monkeypatch
):
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    variables = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "REGION": "us-east-1"}
    for name, value in (variables | {"ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    try:
        s3, text = boto3.client("s3", region_name="us-east-1"), "sources: {lake: {url: 's3://reports/2026'}}"
        s3.create_bucket(Bucket="reports")
        for key in ("2026/fees.csv", "2026/dues.csv", "2026/_SUCCESS", "2026/old/fees.csv"):
            s3.put_object(Bucket="reports", Key=key, Body=CSV)
        await apply_text(sayso, company, text)
        s3.put_object(Bucket="reports", Key="2026/dues.csv", Body=f"{CSV}009;3,00\n")

        assert await copied_anew(sayso, "lake") == [("dues", 3)]
        assert await rows(sayso, "SELECT sum(amount) FROM fees") == (("3.75",),)
        with pytest.raises(Refusal, match="There is nothing at"):
            await apply_text(sayso, company, "sources: {other: {url: 's3://reports/none.csv'}}")
    finally:
        server.stop()


@pytest.mark.services
async def test_an_iceberg_table_is_copied_as_of_its_latest_snapshot(sayso, company, tmp_path):
    import pyarrow
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog("lake", uri=f"sqlite:///{tmp_path}/catalog.db", warehouse=f"file://{tmp_path}/warehouse")
    fees = pyarrow.table({"code": ["007", "008"], "amount": [Decimal("1.50"), Decimal("2.25")]})
    catalog.create_namespace("finance")
    table = catalog.create_table("finance.fees", fees.schema)
    table.append(fees)
    text = f"sources: {{lake: {{url: 'iceberg+sqlite:///{tmp_path}/catalog.db?name=lake'}}}}"
    await apply_text(sayso, company, text)
    assert await rows(sayso, "FROM fees") == (("007", "1.50"), ("008", "2.25"))
    assert await copied_anew(sayso, "lake") == []

    table.delete("code = '008'")
    assert await copied_anew(sayso, "lake") == [("fees", 1)]


async def test_use_adds_a_file_privately_from_an_opened_host_only(sayso, company, site):
    (address, asked), viewer = site, Typist(sayso, "viewer")
    assert "not a host that an admin has opened" in await viewer.says(f"use {address}/fees.csv")
    assert not asked

    await apply_text(sayso, company, f"allowed: {{hosts: ['{address.removeprefix('http://')}']}}")
    assert "not a host" in await viewer.says(f"use {address}/moved.csv")
    assert "answered 404" in await viewer.says(f"use {address}/gone.csv")
    assert "2 rows" in await viewer.says(f"use {address}/fees.csv")
    assert "3.75" in await viewer.says("sql SELECT sum(amount) FROM fees")
    assert "no table" in await Typist(sayso, "admin").says("sql FROM fees")

    await apply_text(sayso, company, f"sources: {{web: {{url: '{address}/export'}}}}")
    for spelling in ("export", "x/../%65xport?a=1"):
        assert "belongs to a source" in await viewer.says(f"use {address}/{spelling}")


async def test_use_lists_an_opened_folder_and_follows_no_link_out_of_it(sayso, company):
    viewer, drop = Typist(sayso, "viewer"), company / "drop"
    drop.mkdir()
    (drop / "fees.csv").write_text(CSV)
    (drop / "pay.csv").symlink_to(company / "data" / "salaries.csv")
    await apply_text(sayso, company, "allowed: {folders: [./drop]}")

    assert "2 files there" in await viewer.says(f"use {drop}")
    for outside in (drop / "pay.csv", drop / ".." / "data" / "salaries.csv"):
        assert "not in a folder that an admin has opened" in await viewer.says(f"use {outside}")
    assert "2 rows" in await viewer.says(f"use {drop}/fees.csv")

    await apply_text(sayso, company, "sources: {dropped: {path: ./drop/fees.csv}}")
    assert "not in a folder" in await viewer.says(f"use {drop}/fees.csv")
