"""The pages. They are shells: all that they show comes from the public API."""

from flask import Blueprint, Response, render_template

from hopmap.stages import STAGES
from hopmap_service.http.parts import parts
from hopmap_service.viewer import form

# Only our own files run or load, and no string can become markup, whatever an id holds.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)

blueprint = Blueprint(
    "pages",
    __name__,
    template_folder="templates",
    static_folder="static",
    static_url_path="/static",
)
blueprint.add_app_template_global(form.fields, "form_fields")


@blueprint.app_template_global()
def activities() -> dict[str, str]:
    """What a job is doing in each stage of its progress."""
    return {
        "starting": "Starting",
        "reading": "Reading the file",
        "compiling": "Compiling, which only the first job needs",
        "graph": "Building the graph",
        **{stage.name: stage.activity for stage in STAGES.values()},
        "saving": "Saving the result",
    }


@blueprint.get("/")
def home() -> str:
    needs_token = parts().settings.needs_token
    return render_template("home.html", prominent=form.PROMINENT, needs_token=needs_token)


@blueprint.get("/view/<id>")
def view(**_: str) -> str:
    return render_template("view.html")


@blueprint.after_request
def add_policy(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    return response
