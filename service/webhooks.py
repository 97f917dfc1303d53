"""Signed messages (Standard Webhooks), sent only to addresses that a company may reach through us."""

import asyncio
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx2
import msgspec
from standardwebhooks.webhooks import Webhook as Signer

from ..errors import InputError
from ..storage.database import Database
from ..storage.tables import now
from ..storage.webhooks import Deliveries, Delivery, Webhook
from .telemetry import event

RETRY_SECONDS = (5, 60, 300, 1800, 7200, 18_000, 36_000, 86_400)
_TIMEOUT_SECONDS = 15
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")

Address = IPv4Address | IPv6Address


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Sender:
    networks: Sequence[IPv4Network | IPv6Network] = ()  # the operator's own, which may be reached too
    transport: httpx2.AsyncBaseTransport | None = None

    def target(self, text: str) -> tuple[httpx2.URL, list[Address]]:
        """The URL and its addresses now, if every one of them may be reached."""
        try:
            url = httpx2.URL(text)
            usable = url.scheme in ("https", "http") and url.host and 0 < (url.port or 1) < 65536
        except httpx2.InvalidURL, ValueError:
            raise InputError("The webhook's URL cannot be read.") from None
        if not usable or url.userinfo:
            raise InputError("A webhook's URL is https://HOST/PATH, with no user or password.")
        try:
            addresses = [ip_address(found) for found in resolve(url.raw_host.decode())]
        except OSError, ValueError:
            addresses = []
        outside = [a for a in addresses if not any(_unwrapped(a) in network for network in self.networks)]
        # One answer for both, or a caller could learn which private names exist.
        if not addresses or not all(map(_is_public, outside)):
            raise InputError("The webhook's host is unknown, or has an address that is not public.")
        if outside and url.scheme != "https":
            raise InputError("A webhook's URL must begin with https://.")
        return url, addresses

    def attempt(self, database: Database, delivery_id: str) -> None:
        store = Deliveries(database)
        if (claimed := store.claim(delivery_id, timedelta(seconds=4 * _TIMEOUT_SECONDS))) is None:
            return
        delivery, hook = claimed
        try:
            status = asyncio.run(self._post(*self.target(hook.url), *_signed(delivery, hook)))
            delivered, result = 200 <= status < 300, f"HTTP {status}"
        except InputError as error:
            delivered, result = False, str(error)
        except (httpx2.HTTPError, OSError) as error:
            delivered, result = False, type(error).__name__
        waits = () if delivered else RETRY_SECONDS[delivery.attempts - 1 :]
        store.record(delivery, result, delivered, now() + timedelta(seconds=waits[0]) if waits else None)
        event("webhook", company=hook.company, run_id=delivery.run_id, webhook_id=hook.id, result=result)

    async def _post(
        self, url: httpx2.URL, addresses: list[Address], body: str, headers: dict[str, str]
    ) -> int:
        """Connects to an address that was checked: a second look-up or a redirect could give another."""
        headers = {**headers, "host": url.netloc.decode()}
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            httpx2.AsyncClient(
                transport=self.transport,
                trust_env=False,
                follow_redirects=False,
                timeout=httpx2.Timeout(_TIMEOUT_SECONDS, connect=5),
            ) as client,
        ):
            for address in addresses:
                try:
                    async with client.stream(
                        "POST",
                        url.copy_with(host=str(address)),
                        content=body,
                        headers=headers,
                        extensions={"sni_hostname": url.raw_host.decode()},
                    ) as response:
                        return response.status_code
                except httpx2.ConnectError, httpx2.ConnectTimeout:
                    continue
        raise httpx2.ConnectError("no address answered")


def _signed(delivery: Delivery, hook: Webhook) -> tuple[str, dict[str, str]]:
    body, moment = msgspec.json.encode(delivery.payload).decode(), now()
    return body, {
        "content-type": "application/json",
        "user-agent": "duegraph",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": Signer(hook.secret).sign(delivery.id, moment, body),
    }


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one leads to, if it does."""
    if isinstance(address, IPv4Address):
        return address
    return IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address


def _is_public(address: Address) -> bool:
    address = _unwrapped(address)
    return (
        address.is_global
        and not address.is_multicast
        and (address.version == 4 or address in _GLOBAL_UNICAST)
    )
