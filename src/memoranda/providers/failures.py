"""What a server's failure means, in a line that holds no key."""

import math
import textwrap
from datetime import UTC, datetime, timedelta

import httpx2

from memoranda.errors import ModelError, ModelUnreachableError
from memoranda.providers.http_client import TooLargeError
from memoranda.providers.proxies import proxy_for
from memoranda.providers.retry import TryAgain

MAX_REPLY_BYTES = 32_000_000  # a stream spends some 250 bytes on each token
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)  # on reading a body of the wrong shape
FALLBACK = "name another model in MEMORANDA_FALLBACK_MODEL"

_QUOTA_SECONDS = 600  # a rate limit that lasts so long is an hourly or daily quota
_OUTAGE = timedelta(minutes=2)  # for which a server that kept failing is left alone


class RefusedRequestError(ModelError):
    """For no known cause, so a plainer request may pass."""


class UnavailableError(ModelError):
    """This model can't serve for now, though another may. `until` is when to ask it again, if that is known."""

    def __init__(self, cause: str, remedy: str, until: datetime | None = None) -> None:
        super().__init__(f"{cause}. {remedy}.")
        self.cause, self.until = cause, until


def transport_failure(error: BaseException | None, service: str, address_variable: str, url: object) -> Exception:
    """What to raise for a request that got no answer. The error's own text is left out: it can quote a header."""
    match error:
        case httpx2.InvalidURL() | httpx2.UnsupportedProtocol():
            return ModelError(f"{address_variable} is not a URL. Give one that starts with http:// or https://.")
        case TooLargeError():
            return too_large(service)
        case httpx2.ConnectError() | httpx2.ConnectTimeout() if not proxy_for(str(url)):
            return ModelUnreachableError(f"Can't connect to {service}. Check the network and {address_variable}.")
        case httpx2.ConnectError() | httpx2.ConnectTimeout() | httpx2.ProxyError():
            return ModelUnreachableError(
                f"Can't connect to {service} through the proxy. Check that HTTPS_PROXY, HTTP_PROXY or ALL_PROXY "
                "names an http, https or socks5 proxy that is running."
            )
        case httpx2.TimeoutException():
            advice = "Try again, or raise MEMORANDA_REQUEST_TIMEOUT and MEMORANDA_MAX_SECONDS."
            return TryAgain(ModelUnreachableError(f"The request to {service} timed out. {advice}"))
        case _:
            return TryAgain(ModelUnreachableError(f"The connection to {service} broke. Try again."))


def too_large(service: str) -> ModelError:
    advice = "Try again, or set MEMORANDA_MAX_OUTPUT_TOKENS."
    return ModelError(f"The reply of {service} was too large, and was dropped. {advice}")


def malformed(service: str, check: str) -> TryAgain:
    return TryAgain(ModelError(f"The reply of {service} was cut off or malformed. Try again, and check {check}."))


def rate_limited(service: str, stated_delay: float | None, if_spent: str = FALLBACK) -> TryAgain | UnavailableError:
    seconds = math.ceil(stated_delay or 60)
    if seconds >= _QUOTA_SECONDS:
        reset = datetime.now(UTC) + timedelta(seconds=seconds)
        cause = f"The quota at {service} is used up, and resets at {reset.astimezone():%H:%M on %Y-%m-%d}"
        return UnavailableError(cause, f"Wait {seconds / 60:,.0f} minutes, or {if_spent}", reset)
    advice = f"Wait {seconds} s, or set MEMORANDA_REQUESTS_PER_MINUTE to stay under it."
    return TryAgain(ModelError(f"The rate limit of {service} was reached. {advice}"), stated_delay, limited=True)


def server_failed(service: str, status: int, said: str, delay: float | None, if_spent: str) -> TryAgain:
    overloaded = status in (503, 529)
    cause = f"{service[0].upper()}{service[1:]} {'is overloaded or unavailable' if overloaded else 'failed'}"
    until = datetime.now(UTC) + _OUTAGE
    error = UnavailableError(f"{cause} ({status}): {said}", f"Try again later, or {if_spent}", until)
    return TryAgain(error, delay, overloaded=overloaded)


def sendable_key(key: str, variable: str) -> str:
    """`key` without the white space that pasting adds."""
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ModelError(f"{variable} holds characters that no API key has. Copy the key again.")
    return key


def servers_words(text: object, key: str | None = None) -> str:
    """A server's explanation as part of one short line, without the key that it may echo."""
    words = str(text).replace(key.strip(), "[key]") if key else str(text)
    printable = "".join(character if character.isprintable() else " " for character in words[:2000])
    return textwrap.shorten(printable, 240, placeholder="…").rstrip(".")
