"""Who may call, and which jobs they see: by their token or, if there is none, by their machine."""

import hashlib
import hmac
from collections.abc import Callable, Collection
from functools import partial
from urllib.parse import urlsplit

from flask import Flask, Response, g, request
from itsdangerous import TimestampSigner
from werkzeug import Response as BaseResponse

from hopmap_service.http.addresses import is_loopback
from hopmap_service.http.parts import parts
from hopmap_worker.problems import Refusal

PROBES = ("/healthz", "/readyz")
COOKIE = "hopmap"
SIGNED_IN_SECONDS = 31 * 86400
SAFETY_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    # A job's address is all it takes to read the job.
    "Referrer-Policy": "same-origin",
}


def protect(app: Flask, open_paths: Collection[str], sign_in_page: Callable[[], Response]) -> None:
    """`open_paths` need no token. A browser that asks for another gets the `sign_in_page`."""
    app.before_request(partial(_admit, open_paths, sign_in_page))
    app.after_request(_add_safety_headers)


def caller_team() -> str | None:
    """None for a caller who sees every job."""
    return g.team


def sign_in(response: BaseResponse, token: str) -> bool:
    """Give the browser a cookie that stands for `token`, until that is changed. False if wrong."""
    if not _recognize(partial(_is_same, token)):
        return False
    cookie = _signer(token).sign(b"signed-in").decode()
    response.set_cookie(
        COOKIE, cookie, path=_cookie_path(), secure=request.is_secure, httponly=True, samesite="Lax"
    )
    return True


def is_signed_in() -> bool:
    tokens = parts().settings.tokens
    return any(_signed_the_cookie(token.get_secret_value()) for _, token in tokens)


def sign_out(response: BaseResponse) -> None:
    response.delete_cookie(COOKIE, path=_cookie_path(), secure=request.is_secure, httponly=True)


def _admit(open_paths: Collection[str], sign_in_page: Callable[[], Response]) -> Response | None:
    if request.path in PROBES:
        return None
    if not parts().settings.needs_token:
        _refuse_foreign_host()
        _refuse_other_sites()
        g.team = None
        return None
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _recognize(partial(_is_same, credentials)):
        return None
    if _recognize(_signed_the_cookie) or request.path in open_paths:
        _refuse_other_sites()
        return None
    if request.method == "GET" and "text/html" in request.accept_mimetypes.values():
        return sign_in_page()
    raise Refusal("unauthorized", "send the server's token as `Authorization: Bearer TOKEN`")


def _recognize(is_proven: Callable[[str], bool]) -> bool:
    """Whether the caller holds one of the tokens. If so, `caller_team` is that token's."""
    teams = [team for team, token in parts().settings.tokens if is_proven(token.get_secret_value())]
    if teams:
        g.team = teams[0]
    return bool(teams)


def _is_same(candidate: str, token: str) -> bool:
    # Comparing digests hides the token's length too.
    return hmac.compare_digest(_digest(candidate), _digest(token))


def _signed_the_cookie(token: str) -> bool:
    return _signer(token).validate(request.cookies.get(COOKIE, ""), max_age=SIGNED_IN_SECONDS)


def _signer(token: str) -> TimestampSigner:
    return TimestampSigner(_digest(token), salt=COOKIE, digest_method=hashlib.sha256)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.strip().encode()).digest()


def _cookie_path() -> str:
    return request.script_root or "/"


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
        hosts = (request.host, request.headers.get("X-Forwarded-Host"))
        allowed = origin is None or origin.partition("://")[2] in hosts
    else:
        is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        allowed = site in ("same-origin", "none") or is_link
    if not allowed:
        raise Refusal(
            "forbidden", "pages of other sites may not call this service; call it from a program"
        )


def _add_safety_headers(response: Response) -> Response:
    response.headers.update(SAFETY_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
