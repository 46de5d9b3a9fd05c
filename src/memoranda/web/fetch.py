"""A page from the web, within limits, and never from the user's own network."""

from contextlib import closing

import httpx2

from memoranda.documents.read import Document, read_document
from memoranda.errors import InputError, ToolError
from memoranda.providers.deadline import Deadline
from memoranda.providers.http_client import BoundedTransport, TooLargeError
from memoranda.settings import Settings
from memoranda.web.address_guard import checked_routes
from memoranda.web.page_head import PageHead

MAX_BYTES = 20_000_000  # after decompression
MAX_SECONDS = 20.0  # for all redirects and the whole body
MAX_REDIRECTS = 10  # a DOI can take six, by way of the publisher's login service

_CONNECT_SECONDS = 5  # for each way to a host but the last
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; memoranda)",
    "Accept": "text/html,application/pdf,text/*;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}
_STATUS_MEANS = {
    401: "it needs a login",
    403: "the site refuses access",
    404: "there is no such page",
    410: "the page was removed",
    429: "the site asks for fewer requests",
}


def fetch_document(url: str, settings: Settings) -> Document:
    return fetch(url, settings)[0]


def fetch(url: str, settings: Settings) -> tuple[Document, str]:
    """The document, and the URL at which redirects ended. Each failure is a ToolError that says which it was."""
    try:
        with BoundedTransport(MAX_SECONDS, MAX_BYTES) as transport, Deadline(MAX_SECONDS) as deadline:
            return _follow(httpx2.URL(url), _Visit(transport, deadline, settings))
    except InputError as error:
        raise ToolError(str(error)) from None
    except (httpx2.InvalidURL, UnicodeError):
        reason = "it is not a valid URL, or redirects to an invalid one"
    except httpx2.DecodingError:
        reason = "its compressed data is damaged"
    except (ToolError, TooLargeError) as error:
        reason = str(error)
    except httpx2.TimeoutException:
        reason = f"it timed out after {MAX_SECONDS:g} s"
    except httpx2.HTTPError as error:
        what = "the connection through the proxy" if isinstance(error, httpx2.ProxyError) else "the connection"
        reason = f"{what} failed ({str(error).rstrip('.') or type(error).__name__})"
    raise ToolError(f"Can't read {url}: {reason}.")


def _follow(url: httpx2.URL, visit: "_Visit") -> tuple[Document, str]:
    for _ in range(MAX_REDIRECTS + 1):
        with closing(visit.open(url)) as response:
            if response.has_redirect_location:
                url = url.join(response.headers["location"])
                continue
            if not response.is_success:
                meaning = _STATUS_MEANS.get(response.status_code, "the site has a fault")
                raise ToolError(f"{meaning} (HTTP {response.status_code})")
            body = response.read()
        head = PageHead(response, url)
        if not (onward := head.refresh()):
            try:
                media_type = response.headers.get("content-type")
                return read_document(body, str(url), media_type=media_type), str(url)
            except InputError:
                if not (onward := head.refresh(without_scripts=True)):
                    raise
        url = onward
    raise ToolError(f"it redirects more than {MAX_REDIRECTS} times")


class _Visit:
    """The requests of one fetch. Its cookies end with it, so no site can tell one fetch from the next."""

    def __init__(self, transport: BoundedTransport, deadline: Deadline, settings: Settings) -> None:
        self._transport, self._deadline, self._settings = transport, deadline, settings
        self._cookies = httpx2.Cookies()

    def open(self, url: httpx2.URL) -> httpx2.Response:
        """Connects to the address that was checked, while Host, cookies and the certificate go by the name."""
        if url.scheme not in ("http", "https") or not url.raw_host or not 0 < (url.port or 1) < 2**16:
            raise ToolError("only full http and https URLs can be opened")
        name = url.raw_host.decode("ascii")
        if "%" in name:  # httpx escapes what no host may contain
            raise httpx2.InvalidURL(name)
        url = url.copy_with(userinfo=b"", fragment=None)
        routes = checked_routes(url, self._settings.allow_hosts)
        named = httpx2.Request("GET", url, headers=_HEADERS, cookies=self._cookies)
        self._transport.close()  # another name at this address must show its own certificate
        for route in routes:
            is_last = route is routes[-1]
            request = httpx2.Request("GET", route.url, headers=named.headers, extensions={"sni_hostname": name})
            try:
                with self._deadline.applied():
                    response = self._transport.send(
                        request, route.proxy, None if is_last else _CONNECT_SECONDS, route.tunnel
                    )
                break
            except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
                if is_last and route.proxy:
                    raise httpx2.ProxyError(str(error)) from None
                if is_last:
                    raise
        response.request = named
        self._cookies.extract_cookies(response)
        return response
