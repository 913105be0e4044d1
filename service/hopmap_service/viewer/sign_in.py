"""Signing a browser in and out. Which tokens are good is for `http.access` to say."""

from urllib.parse import urljoin

from flask import Flask, Response, redirect, render_template, request, url_for
from werkzeug import Response as BaseResponse

from hopmap_service.http import access
from hopmap_service.http.parts import parts
from hopmap_service.viewer.pages import add_policy

PATHS = ("/sign-in", "/sign-out")
FILES = (
    "/static/css/base.css",
    "/static/logo.svg",
    "/static/sign-in.js",
    "/static/vendor/inter/inter-latin-wght-normal.woff2",
)
"""All that the page loads, and so what must be served without a token."""
MAX_FORM_BYTES = 2**14


def add_routes(app: Flask) -> None:
    app.add_template_global(access.is_signed_in)

    @app.route("/sign-in", methods=["GET", "POST"])
    def sign_in() -> BaseResponse:
        home = url_for("viewer.pages.home")
        if not parts().settings.needs_token:
            return redirect(home, 303)
        if request.method != "POST":
            return _page(home, 200)
        request.max_content_length = MAX_FORM_BYTES
        destination = request.form.get("next", home)
        response = redirect(destination if _lies_under(home, destination) else home, 303)
        if access.sign_in(response, request.form.get("token", "")):
            return response
        return _page(destination, 401, refused=True)

    @app.route("/sign-out", methods=["POST"])
    def sign_out() -> BaseResponse:
        response = redirect(url_for("sign_in"), 303)
        access.sign_out(response)
        return response


def challenge() -> Response:
    """The sign-in page, in place of the page that was asked for."""
    return _page(request.script_root + request.full_path.removesuffix("?"), 401)


def _page(destination: str, status: int, *, refused: bool = False) -> Response:
    page = render_template("sign-in.html", destination=destination, refused=refused)
    return add_policy(Response(page, status, {"WWW-Authenticate": "Bearer"}))


def _lies_under(home: str, path: str) -> bool:
    is_local = path.isprintable() and path[:1] == "/" and path[1:2] not in "/\\"
    return is_local and urljoin(home, path).startswith(home)
