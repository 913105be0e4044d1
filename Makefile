PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint openapi

run: $(VENV)/.installed
	$(BIN)/hopmap serve --demo $(ARGS)

# The kernels are compiled first, or every server that a test starts would compile them at once.
test: $(VENV)/.installed-test
	$(BIN)/python -c 'from hopmap_worker.warmup import load_kernels; load_kernels()'
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.installed-test
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy

openapi: $(VENV)/.installed
	$(BIN)/python -m hopmap_service.openapi > openapi.yaml

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"hopmap needs Python 3.11 or later; try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable '.[test]'
	@touch $@ $(VENV)/.installed
