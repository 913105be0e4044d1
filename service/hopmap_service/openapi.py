"""Prints openapi.yaml: `python -m hopmap_service.openapi`."""

from hopmap_service.app import create_routes
from hopmap_service.http.description import describe

if __name__ == "__main__":
    print(describe(create_routes()), end="")
