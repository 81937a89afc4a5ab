"""Briefs, dashboards and exported missions, run afresh as whoever asks for them."""

from datetime import datetime
from typing import Any

from bots.api.documents import Document, FileDocument, Page, ResultDocument
from bots.api.route import Id, Incoming, Inputs, Paging, Route
from bots.api.service import Service
from core.features.briefs.brief import Section
from core.features.briefs.exports import PageFormat, as_file
from core.features.briefs.outline import outline_of
from core.features.briefs.shelf import Kind, Stored, StoredKind
from core.rendering.reply import File


class Listing(Paging):
    kind: Kind | None = None


class OfBrief(Inputs):
    id: Id
    """Of a brief, a dashboard, or an exported mission."""


class AsPage(OfBrief):
    format: PageFormat


class BriefSummary(Document):
    id: str
    kind: StoredKind
    title: str
    shared: bool
    updated_at: datetime

    @classmethod
    def of(cls, stored: Stored) -> "BriefSummary":
        title = outline_of(stored).title
        return cls(id=stored.id, kind=stored.kind, title=title, shared=stored.shared, updated_at=stored.updated_at)


class SectionDocument(Document):
    title: str
    text: str
    findings: list[str]
    result: ResultDocument
    chart: FileDocument | None
    chart_alt: str
    """What the chart shows, in words."""

    @classmethod
    def of(cls, section: Section) -> "SectionDocument":
        reply, result, image = section.reply, section.result, section.reply.image
        return cls(
            title=section.title,
            text=reply.text,
            findings=list(reply.findings),
            result=ResultDocument.of(result, charted=image is not None),
            chart=FileDocument.of(image.name, "image/png", image.png, result.id) if image else None,
            chart_alt=image.alt if image else "",
        )


class BriefDocument(BriefSummary):
    as_of: datetime
    timezone: str
    """The workspace's, in which periods are read."""
    summary: str
    commentary: str
    """A model's. Only a brief has any."""
    notes: list[str]
    """Such as how many parts the caller's access does not cover."""
    failures: list[str]
    """Why parts could not be run."""
    sections: list[SectionDocument]
    footer: list[str]


class Briefs:
    def __init__(self, service: Service) -> None:
        self._service = service

    def routes(self) -> list[Route[Any]]:
        pages = ("text/html", "text/markdown")
        return [
            Route("GET", "/briefs", "List briefs and dashboards", Listing, self.list_all, (Page[BriefSummary],)),
            Route("GET", "/briefs/{id}", "Run a brief with your own access", OfBrief, self.get, (BriefDocument,)),
            Route("GET", "/briefs/{id}/{format}", "Run a brief, as a page", AsPage, self.page, pages),
        ]

    async def list_all(self, incoming: Incoming, inputs: Listing) -> Page[BriefSummary]:
        found = await self._service.briefs(incoming.call, inputs.kind)
        end = inputs.offset + inputs.limit
        items = [BriefSummary.of(each) for each in found[inputs.offset : end]]
        return Page[BriefSummary](items=items, next=end if found[end:] else None)

    async def get(self, incoming: Incoming, inputs: OfBrief) -> BriefDocument:
        opened = await self._service.brief(incoming.call, inputs.id)
        brief = opened.brief
        return BriefDocument(
            **dict(BriefSummary.of(opened.stored)),
            as_of=brief.as_of,
            timezone=str(brief.as_of.tzinfo),
            summary=brief.summary,
            commentary=brief.commentary,
            notes=list(brief.notes),
            failures=list(brief.failures),
            sections=[SectionDocument.of(section) for section in brief.all_sections],
            footer=list(brief.reply.footer),
        )

    async def page(self, incoming: Incoming, inputs: AsPage) -> File:
        opened = await self._service.brief(incoming.call, inputs.id)
        return as_file(opened.brief, inputs.format, wide=opened.stored.kind == "dashboard")
