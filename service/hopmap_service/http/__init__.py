"""The REST API: its routes, their schemas, and who may call them."""
