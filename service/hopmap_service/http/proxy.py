"""Serving behind a proxy, which may end TLS and put the service under a path.

Its headers need no trust: they shape only the links and the cookie in the caller's own reply.
"""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from hopmap_worker.settings import URL_PREFIX


def behind_proxy(application: WSGIApplication, prefix: str) -> WSGIApplication:
    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("HTTP_X_FORWARDED_PROTO", "").partition(",")[0].strip() == "https":
            environ["wsgi.url_scheme"] = "https"
        forwarded = prefix or environ.get("HTTP_X_FORWARDED_PREFIX", "")
        if re.fullmatch(URL_PREFIX, forwarded, re.ASCII) and (root := forwarded.rstrip("/")):
            environ["SCRIPT_NAME"] = root
            # Some proxies strip the prefix, and some pass it on.
            if f"{environ['PATH_INFO']}/".startswith(f"{root}/"):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(root) or "/"
        return application(environ, start_response)

    return serve
