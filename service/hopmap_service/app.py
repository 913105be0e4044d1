"""The Flask application. It never imports numba and never analyses."""

from flask_openapi import OpenAPI

from hopmap_service import viewer
from hopmap_service.http import description, downloads, jobs, operations
from hopmap_service.http.access import protect
from hopmap_service.http.lookup import hide_other_teams
from hopmap_service.http.metrics import Metrics
from hopmap_service.http.parts import Parts
from hopmap_service.http.proxy import behind_proxy
from hopmap_service.http.replies import handle_error, refuse_parameters
from hopmap_service.http.waiting import WaitingRoom
from hopmap_service.viewer import sign_in
from hopmap_worker.queue.broker import Broker
from hopmap_worker.queue.intake import Intake
from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import open_store


def create_app(settings: Settings) -> OpenAPI:
    """The store must be prepared. It is not touched here, so the API starts while it is away."""
    store, broker = open_store(settings), Broker(settings)
    app = create_routes()
    intake = Intake(settings, store, broker)
    app.extensions["hopmap"] = Parts(
        settings, store, broker, intake, WaitingRoom(store.objects.poll_seconds)
    )
    app.extensions["metrics"] = Metrics(store)
    protect(app, (*sign_in.PATHS, *sign_in.FILES), sign_in.challenge)
    app.before_request(hide_other_teams)
    sign_in.add_routes(app)
    app.wsgi_app = behind_proxy(app.wsgi_app, settings.url_prefix)  # type: ignore[method-assign,assignment]
    return app


def create_routes() -> OpenAPI:
    """The application with nothing behind it, which is enough to describe it."""
    app = OpenAPI(
        __name__,
        static_folder=None,
        validation_error_callback=refuse_parameters,
        **description.APP_ARGUMENTS,
    )
    app.url_map.strict_slashes = False
    # A vertex's id may hold any number of slashes in a row.
    app.url_map.merge_slashes = False
    app.url_map.converters["any_text"] = downloads.AnyText
    for module in (jobs, downloads, viewer, operations):
        app.register_api(module.blueprint)
    description.add_docs(app)
    app.register_error_handler(Exception, handle_error)
    return app
