"""Spellings of one address, and the address ranges that a domain filter means."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from snapshot.errors import InputError

_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|guccounter|guce_referrer(?:_sig)?")
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]{0,30}://", re.IGNORECASE)
_AFTER_EVERYTHING = "\U0010ffff"


def variant_key(url: str) -> str:
    """The same string for URLs that differ only in ways that rarely change the page.

    Scheme, ``www.``, host case, default port, trailing slash, fragment, percent-encoding, tracking
    parameters and parameter order are ignored. The host is reversed so that a domain and its
    subdomains sort together. Keys are stored, so a change here needs a migration.

    >>> variant_key("HTTP://www.News.Example:80/a%20b/?utm_source=x&b=2&a=1#top")
    'example.news./a b?a=1&b=2'
    >>> variant_key("news.example") == variant_key("https://news.example/")
    True
    """
    url = url.strip()
    try:
        parts = urlsplit(url if _HAS_SCHEME.match(url) else "//" + url.removeprefix("//"))
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return url
    if parts.scheme not in ("", "http", "https") or not parts.hostname:
        return url
    labels = _ascii_host(parts.hostname).rstrip(".").removeprefix("www.").split(".")
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")
    query = urlencode(sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])))
    path = unquote(parts.path, errors="backslashreplace").rstrip("/")
    # In a single-page site the fragment is the address.
    route = "#" + parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return f"{'.'.join(reversed(labels))}.{port}{path or '/'}{query and '?' + query}{route}"


def domain_range(domain: str) -> tuple[str, str]:
    """The half-open range of variant keys under ``host``, ``*.host`` or ``host/path``.

    A bare host includes its subdomains.

    >>> low, high = domain_range("sec.gov")
    >>> [low <= variant_key(url) < high for url in ("https://efts.sec.gov/a", "https://notsec.gov")]
    [True, False]
    """
    name = domain.strip().replace("://*.", "://").lstrip("*.")
    if not name:
        raise InputError(f"Cannot read the domain {domain!r}. Write it like sec.gov.")
    prefix = variant_key(name).removesuffix("/")
    return prefix, prefix + _AFTER_EVERYTHING


def _ascii_host(host: str) -> str:
    if host.isascii() or len(host) > 253:
        return host
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host
