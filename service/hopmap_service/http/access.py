"""Who may call: the holder of the token or, if there is none, programs on this machine."""

import hashlib
import hmac
from urllib.parse import urlsplit

from flask import Flask, Response, request, session

from hopmap_service.http.addresses import is_loopback
from hopmap_service.http.parts import parts
from hopmap_service.viewer import sign_in
from hopmap_worker.problems import Refusal
from hopmap_worker.settings import Settings

OPEN_PATHS = ("/healthz", "/readyz", *sign_in.FILES)
SAFETY_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    # A job's address is all it takes to read the job.
    "Referrer-Policy": "same-origin",
}


def protect(app: Flask, settings: Settings) -> None:
    app.before_request(_admit)
    app.after_request(_add_safety_headers)
    if settings.api_token is not None:
        # The cookie is signed with the token, so changing the token signs everyone out.
        app.secret_key = _digest(settings.api_token.get_secret_value())
        app.config.update(SESSION_COOKIE_NAME="hopmap", SESSION_COOKIE_SAMESITE="Lax")
    sign_in.add_routes(app, None if settings.api_token is None else _open_session)


def _admit() -> Response | None:
    if request.path in OPEN_PATHS:
        return None
    if parts().settings.api_token is None:
        _refuse_foreign_host()
        _refuse_other_sites()
        return None
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _is_token(credentials):
        return None
    if request.path in sign_in.PATHS or session.get("signed_in"):
        _refuse_other_sites()
        return None
    if request.method == "GET" and "text/html" in request.accept_mimetypes.values():
        return sign_in.challenge()
    raise Refusal("unauthorized", "send the server's token as `Authorization: Bearer TOKEN`")


def _refuse_foreign_host() -> None:
    """A hostile site can point its own name at this machine, but cannot choose the Host header."""
    if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
        raise Refusal(
            "forbidden",
            f"the host {request.host!r:.60} is not this machine; "
            "use localhost, or set HOPMAP_API_TOKEN to serve other names",
        )


def _refuse_other_sites() -> None:
    """Another site may link here, but its scripts, forms and images get nothing."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.origin
    if site is None:
        allowed = origin is None or origin.partition("://")[2] == request.host
    else:
        is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        allowed = site in ("same-origin", "none") or is_link
    if not allowed:
        raise Refusal(
            "forbidden", "pages of other sites may not call this service; call it from a program"
        )


def _open_session(token: str) -> bool:
    if accepted := _is_token(token):
        session["signed_in"] = True
    return accepted


def _is_token(candidate: str) -> bool:
    token = parts().settings.api_token
    # Comparing digests hides the token's length too.
    return token is not None and hmac.compare_digest(
        _digest(candidate), _digest(token.get_secret_value())
    )


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.strip().encode()).digest()


def _add_safety_headers(response: Response) -> Response:
    response.headers.update(SAFETY_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
