"""A brief as an e-mail, with its charts inline."""

from email.message import EmailMessage
from email.utils import format_datetime, parseaddr
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from core.delivery.platform import Undeliverable
from core.errors import Refusal
from core.settings import Settings
from core.store.dispatcher import TryLater

if TYPE_CHECKING:
    from datetime import datetime

    from core.features.briefs.composer import Brief

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def require_mail(settings: Settings) -> tuple[str, str]:
    """The server's address, and the sender's."""
    if not (settings.sayso_smtp_url and settings.sayso_mail_from):
        raise Refusal("E-mail is not set up. An admin sets SAYSO_SMTP_URL and SAYSO_MAIL_FROM.")
    return settings.sayso_smtp_url.get_secret_value(), settings.sayso_mail_from


def write_mail(brief: "Brief", sender: str, address: str, run_id: str, now: "datetime") -> bytes:
    from core.features.briefs.exports import as_html, as_text

    domain = parseaddr(sender)[1].rpartition("@")[2]
    pictures: dict[str, bytes] = {}

    def inline(png: bytes) -> str:
        pictures[content_id := f"{len(pictures)}.{run_id}@{domain}"] = png
        return f"cid:{content_id}"

    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["To"] = " ".join(brief.title.split()), sender, address
    # The same id at each attempt lets mail programs drop a repeat.
    mail["Date"], mail["Message-ID"], mail["Auto-Submitted"] = (
        format_datetime(now),
        f"<{run_id}@{domain}>",
        "auto-generated",
    )
    mail.set_content(as_text(brief), cte="quoted-printable")
    mail.add_alternative(as_html(brief, inline), subtype="html", cte="quoted-printable")
    *_, page = mail.iter_parts()
    for content_id, png in pictures.items():
        page.add_related(png, "image", "png", cid=f"<{content_id}>", disposition="inline")
    return mail.as_bytes()


async def send_mail(settings: Settings, address: str, content: bytes) -> None:
    """Always over TLS, unless the server is on this machine."""
    import aiosmtplib

    server, sender = require_mail(settings)
    url = urlsplit(server)
    implicit = url.scheme == "smtps"
    try:
        await aiosmtplib.send(
            content,
            sender=parseaddr(sender)[1],
            recipients=[address],
            hostname=url.hostname,
            port=url.port,
            username=unquote(url.username) if url.username else None,
            password=unquote(url.password) if url.password else None,
            use_tls=implicit,
            start_tls=not implicit and url.hostname not in _LOOPBACK,
            timeout=60,
        )
    except (aiosmtplib.SMTPException, OSError) as error:
        cause = error.recipients[0] if isinstance(error, aiosmtplib.SMTPRecipientsRefused) else error
        if (code := getattr(cause, "code", 0)) >= 500:
            raise Undeliverable(f"the mail server refused it ({code})") from None
        raise TryLater(f"the mail server is not taking it ({code or type(error).__name__})") from None
