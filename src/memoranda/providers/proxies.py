"""Which proxy, if any, a URL is reached through."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import httpx2

_SCHEMES = {"http": "http", "https": "https", "socks": "socks5", "socks5": "socks5", "socks5h": "socks5h"}


def proxy_for(url: str | httpx2.URL) -> str | None:
    """By HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, or the system's settings. Loopback never has one."""
    url, proxies = httpx2.URL(url), getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or is_this_machine(url.host) or _is_exempt(url, proxies.get("no", "")):
        return None
    scheme, _, address = proxy.strip().rpartition("://")
    # Desktops write socks:// for SOCKS5.
    with suppress(KeyError, httpx2.InvalidURL):
        if httpx2.URL(usable := f"{_SCHEMES[scheme.lower() or 'http']}://{address}").host:
            return usable
    raise httpx2.ProxyError("its address is not an http, https or socks5 URL")  # not quoted: it can hold a password


def is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _is_exempt(url: httpx2.URL, no_proxy: str) -> bool:
    for entry in map(str.strip, no_proxy.split(",")):  # the standard library knows neither ranges nor wildcards
        if entry.startswith("*") and url.host.endswith(entry[1:].lower()):
            return True
        with suppress(ValueError):
            if ip_address(url.host) in ip_network(entry, strict=False):
                return True
    return bool(proxy_bypass(url.netloc.decode("ascii")))
