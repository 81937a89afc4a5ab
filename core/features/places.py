"""`use URL` and `use PATH`: a file from a place that an admin has opened, taken in like an upload."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, urlsplit

from pydantic import Field

from core.actions.action import Action, Arguments, Call, Command
from core.data.files.listing import known_format
from core.data.origins.buckets import BUCKET_SCHEMES, Bucket
from core.data.origins.reach import Reach
from core.data.origins.secrets import reveal
from core.data.origins.web import WEB_SCHEMES, fetch_page
from core.errors import Refusal
from core.features.uploads.feature import Uploads
from core.rendering.formats import counted
from core.rendering.reply import Button, Menu, Reply
from core.settings import Settings
from core.workers import Workers
from core.workspace.allowed import reach_of_use

_FETCH_SECONDS = 300
_OFFERED = 50


class UsePlace(Arguments):
    place: str = Field(max_length=2000)


class Places:
    def __init__(self, uploads: Uploads, workers: Workers, settings: Settings) -> None:
        self._uploads = uploads
        self._workers = workers
        self._settings = settings

    def actions(self) -> list[Action[Any]]:
        command = Command(
            "use URL or PATH",
            r'use\s+["`<]?(?P<place>(?:\w+://|/)[^\n"`>]*)["`>]?',
            "Add a file from a place that an admin opened",
        )
        return [Action("use_place", UsePlace, self.use, kind="create", command=command)]

    async def use(self, call: Call, arguments: UsePlace) -> Reply:
        view = call.view
        reach, most = reach_of_use(view.workspace.rules, self._settings.home), view.options.uploads.most_bytes
        with TemporaryDirectory(dir=self._settings.tables_dir) as scratch:
            place = arguments.place.strip()
            if urlsplit(place).scheme.lower() in BUCKET_SCHEMES:
                found = await self._workers.call(
                    _FETCH_SECONDS, _from_bucket, Bucket.at(reach.url(place), os.environ), Path(scratch), most
                )
            elif "://" in place:
                found = await self._workers.call(
                    _FETCH_SECONDS, _from_web, reach.url(place), reach, Path(scratch), most
                )
            else:
                found = await asyncio.to_thread(_from_folder, place, reach)
            if isinstance(found, Path):
                return (await self._uploads.receive(call, found, found.name)).reply
        options = tuple(Button(label=name, says=f"use {address}") for name, address in found.items())[:_OFFERED]
        return Reply(
            text=f"{counted(len(found), 'file')} there can be read. Which one?",
            menus=(Menu(label="Choose", options=options),),
        )


def _from_web(url: str, reach: Reach, folder: Path, most_bytes: int) -> Path:
    if urlsplit(url).scheme.lower() not in WEB_SCHEMES:
        raise Refusal("`use` reads http(s), s3, gs and az addresses. A builder can add a database as a source.")
    return fetch_page(reveal(url, {}), reach, folder, most_bytes)


def _from_bucket(bucket: Bucket, folder: Path, most_bytes: int) -> Path | dict[str, str]:
    keys, root = [file["path"] for file in bucket.files()], "/".join(bucket.url.split("/")[:3])
    return (
        bucket.fetch(keys[0], folder, most_bytes)
        if len(keys) == 1
        else {Path(k).name: f"{root}/{quote(k)}" for k in keys}
    )


def _from_folder(place: str, reach: Reach) -> Path | dict[str, str]:
    path = reach.path(place)
    if path.is_file():
        return path
    if not path.is_dir():
        raise Refusal(f"There is no file or folder at {place}.")
    files = {file.name: file for file in path.iterdir() if file.is_file() and known_format(file.name)}
    if not files:
        raise Refusal(f"{place} holds no file that I can read.")
    return reach.path(*files.values()) if len(files) == 1 else {name: str(files[name]) for name in sorted(files)}
