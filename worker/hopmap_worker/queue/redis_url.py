"""A Redis URL as Celery's settings. kombu accepts any parameter, and fails on most at first use."""

import ssl
from typing import Any
from urllib.parse import parse_qsl, urlsplit

TIMEOUTS = ("socket_timeout", "socket_connect_timeout")
TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
CERTIFICATE_CHECKS = {
    "required": ssl.CERT_REQUIRED,
    "optional": ssl.CERT_OPTIONAL,
    "none": ssl.CERT_NONE,
}


def celery_settings(url: str) -> dict[str, Any]:
    """Raises `ValueError` for what cannot be honoured. No message repeats a value."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    # As in redis-py, the parameter overrules the path.
    path = parts.path.strip("/") or "0"
    database = query.pop("db", path)
    if not all(number.isascii() and number.isdigit() for number in (path, database)):
        raise ValueError("the database must be a number, as in redis://HOST:6379/0")
    # By default short, since a frozen or absent Redis must not hold up a request.
    options: dict[str, Any] = {name: _seconds(name, query.pop(name, "1")) for name in TIMEOUTS}
    tls: dict[str, Any] = {}
    if parts.scheme == "rediss":
        tls = {name: query.pop(name) for name in TLS_FILES if name in query}
        # Unless told to, kombu does not check the server's certificate.
        check = query.pop("ssl_cert_reqs", "required").lower().removeprefix("cert_")
        if check not in CERTIFICATE_CHECKS:
            raise ValueError(f"ssl_cert_reqs must be one of {', '.join(CERTIFICATE_CHECKS)}")
        tls["ssl_cert_reqs"] = CERTIFICATE_CHECKS[check]
    if query:
        raise ValueError(
            f"the parameter {next(iter(query))!r:.40} is not supported; use db, "
            f"{', '.join(TIMEOUTS)} and, with rediss://, ssl_cert_reqs, {', '.join(TLS_FILES)}"
        )
    return {
        "broker_url": f"{parts.scheme}://{parts.netloc}/{int(database)}",
        "broker_use_ssl": tls or False,
        "broker_transport_options": options | {"max_retries": 0},
    }


def _seconds(name: str, text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and 0 < float(text) <= 60):
        raise ValueError(f"{name} must be a number of seconds, above 0 and up to 60")
    return float(text)
