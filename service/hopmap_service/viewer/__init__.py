"""The viewer: two pages, their static files, and the few endpoints that only a viewer needs."""

from flask_openapi import APIBlueprint

from hopmap_service.viewer import catalogue, drawing, pages, rows

blueprint = APIBlueprint("viewer", __name__)
blueprint.register_blueprint(pages.blueprint)
blueprint.register_api(drawing.blueprint)
blueprint.register_api(rows.blueprint)
blueprint.register_api(catalogue.blueprint)
