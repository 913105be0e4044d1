"""The viewer: two pages, their static files, and the few endpoints that only a viewer needs."""

from flask_openapi import APIBlueprint

from hopmap_service.viewer import catalogue, data, pages

blueprint = APIBlueprint("viewer", __name__)
blueprint.register_blueprint(pages.blueprint)
blueprint.register_api(data.blueprint)
blueprint.register_api(catalogue.blueprint)
