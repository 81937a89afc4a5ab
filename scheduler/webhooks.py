"""A brief as a webhook, signed as the Standard Webhooks specification says."""

import base64
import hmac
import json
import os
import time
from datetime import datetime

from core.delivery.platform import Undeliverable
from core.errors import Refusal
from core.features.briefs.composer import Brief
from core.store.dispatcher import TryLater
from core.workspace.rules import Webhook


def write_webhook(brief: Brief, schedule_id: str, slot: datetime, late: bool) -> bytes:
    results = [
        {"title": result.shape.title, "period": result.shape.period, **result.rows.as_json()}
        for result in brief.results
    ]
    said = {
        "title": brief.title,
        "text": brief.reply.text,
        "findings": brief.reply.findings,
        "notes": brief.reply.footer,
    }
    return json.dumps(
        {"schedule": schedule_id, "slot": slot.isoformat(), "late": late, **said, "results": results}
    ).encode()


def signing_key(webhook: Webhook) -> bytes:
    if not (secret := os.environ.get(webhook.secret)):
        raise Refusal(f"The webhook's secret is missing. An admin sets {webhook.secret}.")
    return base64.b64decode(secret.removeprefix("whsec_")) if secret.startswith("whsec_") else secret.encode()


async def send_webhook(webhook: Webhook, run_id: str, content: bytes) -> None:
    import aiohttp

    timestamp = str(int(time.time()))
    signature = hmac.digest(signing_key(webhook), f"{run_id}.{timestamp}.".encode() + content, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": run_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        # A redirect could lead anywhere, and only this address was allowed.
        timeout = aiohttp.ClientTimeout(total=30)
        async with aiohttp.request(
            "POST", webhook.url, data=content, headers=headers, allow_redirects=False, timeout=timeout
        ) as response:
            status = response.status
    except (aiohttp.ClientError, TimeoutError) as error:
        raise TryLater(f"the webhook cannot be reached ({type(error).__name__})") from None
    if status in (408, 429) or status >= 500:
        raise TryLater(f"the webhook answered {status}")
    if status >= 300:
        raise Undeliverable(f"the webhook answered {status}")
