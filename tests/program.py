"""A program that calls a running Sayso's API with one person's token."""

import json
from dataclasses import dataclass

import aiohttp

from core.linking.accounts import account_named
from core.linking.tokens import issue_token


def token_for(world, name, rights="write", **options):
    with world.sayso.db.begin() as tx:
        account = account_named(tx, f"{name}@example.com")
        return issue_token(tx, account, "a test", rights, world.now, by="test", **options)[1]


@dataclass
class Got:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.status, self.json["error"]["code"]

    @property
    def events(self):
        blocks = [block.split("\n") for block in self.body.decode().strip().split("\n\n")]
        return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


class Program:
    def __init__(self, world, token=None):
        self._world = world
        self.token = token

    @classmethod
    def of(cls, world, name, rights="write", **options):
        return cls(world, token_for(world, name, rights, **options))

    async def request(self, method, path, headers=None, **options):
        headers = ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | (headers or {})
        async with aiohttp.request(method, f"{self._world.address}/api/v1{path}", headers=headers, **options) as got:
            return Got(got.status, dict(got.headers), await got.read())

    async def get(self, path, **params):
        return await self.request("GET", path, params=params)

    async def post(self, path, **body):
        return await self.request("POST", path, json=body)

    async def ask(self, text, mission=None, **options):
        got = await self.post(f"/missions/{mission}/turns" if mission else "/missions", text=text, **options)
        assert got.status in (200, 202), got.body
        return got.json

    async def act(self, action, **arguments):
        return await self.post(f"/actions/{action}", **arguments)
