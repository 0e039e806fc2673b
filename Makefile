PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

# The tests start hundreds of processes, and each would compile Airflow or dbt anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo demo-live test test-installs quick lint schemas messages pictures benchmark

# Three keep two cores busy, as many tests wait for a server or a browser.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder
COMPANY := --config build/demo/company/qedro.yaml --as-of 2026-08-01

# The desk writes to its folder, so it gets a copy of the demo.
demo: $(VENV)/.base
	rm -rf build/demo build/company-seal.zip
	$(BIN)/qedro demo build/demo
	$(BIN)/qedro ropa demo/lineage --config demo/qedro.yaml
	$(BIN)/qedro ropa demo/lineage-declared --config demo/qedro.yaml
	$(BIN)/qedro ropa demo/lineage-declared --config demo/qedro.yaml --out build/record.xlsx
	$(BIN)/qedro ropa demo/lineage-declared --config demo/qedro.yaml --view purposes --out build/record.html
	$(BIN)/qedro ropa $(COMPANY) --view purposes --out build/company.html
	$(BIN)/qedro ropa $(COMPANY) --view authority --out build/company.pdf
	$(BIN)/qedro seal $(COMPANY) --out build/company-seal.zip
	$(BIN)/qedro verify build/company-seal.zip --lang en
	@echo
	@echo "Open build/record.html for the record of the pipelines, in English."
	@echo "Open build/company.html for the whole company, in German, and build/company.pdf for the authority's copy."
	@echo "To work on that company's inbox at the desk, run:"
	@echo
	@echo "    $(BIN)/qedro desk build/demo/company"

demo-live: $(VENV)/.development
	rm -rf build/live
	$(BIN)/python demo/live/run.py build/live

test: lint
	$(PYTEST) -m 'not installs'

# New environments: each extra, the oldest and newest Python, the lower bounds, Airflow 2 and the newest dbt.
test-installs: $(VENV)/.development
	$(PYTEST) -m installs
	.ci/airflow2

# The linters and the core's tests, without those that need a server, a browser or another install.
quick: lint
	$(PYTEST) -m 'not slow' tests/core tests/cli tests/desk tests/fuzz tests/suite

messages: $(VENV)/.development
	$(BIN)/python -m tests.suite.messages

pictures: $(VENV)/.development
	$(BIN)/python -m tests.desk.pictures

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: $(VENV)/.base
	$(BIN)/python -m qedro_core.resources.schemas schemas
	$(BIN)/python -m tests.dbt.placeholder_patterns

benchmark: $(VENV)/.development
	$(BIN)/python tests/benchmarks/compare.py

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(VENV)/.base: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable '.[desk]'
	touch $@

$(VENV)/.development: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable '.[pdf,s3,gcs,azure,sql,kafka,dask,desk,notify]' --group dev
	touch $@
