PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Tests start many processes, and without bytecode each would compile Sayso afresh.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

.PHONY: demo test test-services test-apps soak lint bench requirements

# With no terminal there is nobody to open the playground, so the demo asks one question and exits.
demo: $(VENV)/requirements.installed
	@if [ -t 0 ] && [ -t 1 ]; then $(BIN)/sayso demo; else $(BIN)/sayso demo --once; fi

test: $(VENV)/requirements-dev.installed
	$(PYTEST) -m "not services"

# Against real PostgreSQL, MariaDB, S3, dbt and Chromium. Each skips, saying so, if its program is missing.
test-services: $(VENV)/requirements-dev.installed .venv-dbt/installed
	SAYSO_TEST_DBT=$(CURDIR)/.venv-dbt/bin/dbt $(PYTEST) -m services

# The exported Streamlit, Dash and Gradio apps, in Chromium.
test-apps: $(VENV)/requirements-dev.installed .venv-apps/installed
	SAYSO_TEST_APPS=$(CURDIR)/.venv-apps/bin/python $(BIN)/pytest -q tests/core/features/notebooks/test_apps.py

# 2,000 requests against two replicas, under faults. `test-services` runs a short one.
soak: $(VENV)/requirements-dev.installed
	$(BIN)/pytest -q -s tests/soak/test_soak.py --full-soak

lint: $(VENV)/requirements-dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/requirements-dev.installed .venv-vanna/installed .venv-langchain/installed
	$(BIN)/python -m benchmarks

# Pins what pyproject.toml asks for. Needs uv.
COMPILE := uv pip compile pyproject.toml -q --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
requirements:
	$(COMPILE) --all-extras --group dev -o requirements-dev.txt
	$(COMPILE) --group build -c requirements-dev.txt -o requirements.txt
	$(COMPILE) --extra postgres --group build -c requirements-dev.txt -o requirements-image.txt

$(VENV)/%.installed: %.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Sayso needs Python 3.11 or later: make PYTHON=...")'
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --require-hashes --no-deps -r $<
	$(BIN)/pip install -q --no-deps --no-build-isolation -e .
	@touch $@

# Other people's programs, each in an environment of its own.
vpath %.txt benchmarks/peers tests/core/features/dbt tests/core/features/notebooks
.venv-%/installed: %.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q -r $<
	@touch $@
