"""Whether a page sends a browser elsewhere before it is shown."""

import re
from contextlib import suppress
from typing import Any

import httpx2
from w3lib.encoding import html_to_unicode

_HEAD_BYTES = 100_000
_REDIRECT_SECONDS = 10  # a page that waits longer is meant to be read
_REFRESH = re.compile(
    r"\s*(\d{1,9})[\d.]*[;,\s]+(?:url\s*=\s*)?(?:'([^']*)|\"([^\"]*)|(.*))", re.IGNORECASE | re.DOTALL
)


class PageHead:
    def __init__(self, response: httpx2.Response, url: httpx2.URL) -> None:
        self._response, self._url = response, url
        self._start = html_to_unicode(response.headers.get("content-type"), response.content[:_HEAD_BYTES])[1]

    def refresh(self, without_scripts: bool = False) -> httpx2.URL | None:
        """Where the page sends a browser at once."""
        metas = self._elements("//meta" if without_scripts else "//meta[not(ancestor::noscript)]")
        orders = [meta.get("content", "") for meta in metas if meta.get("http-equiv", "").lower() == "refresh"]
        for order in (self._response.headers.get("refresh", ""), *orders):
            if (stated := _REFRESH.match(order)) and int(stated[1]) <= _REDIRECT_SECONDS:
                with suppress(httpx2.InvalidURL, ValueError):
                    base = self._url.join(next(iter(self._elements("//base/@href")), ""))
                    target = base.join((stated[2] or stated[3] or stated[4] or "").strip()).copy_with(fragment=None)
                    if target.scheme in ("http", "https") and target != self._url.copy_with(fragment=None):
                        return target
        return None

    def _elements(self, path: str) -> list[Any]:
        if "html" not in self._response.headers.get("content-type", "html").lower():
            return []
        from memoranda.documents.markup import parse

        return list(parse(self._start).xpath(path))
