PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(shell find app engine evaluation indexer mappings rescorer semantics -name '*.py' -o -name '*.json' -o -name '*.html' -o -name '*.css' -o -name '*.js')
INDEXING_TESTS := tests/integration/engine tests/integration/indexer

.PHONY: demo test test-unit test-indexing test-searching test-containers lint install

demo: install
	$(BIN)/senserank demo

# Each part has its own server, so `make -j2 test` runs them side by side.
test: test-unit test-indexing test-searching

test-unit: install
	$(BIN)/pytest tests/unit

test-indexing: install
	$(BIN)/pytest $(INDEXING_TESTS)

test-searching: install
	$(BIN)/pytest tests/integration $(addprefix --ignore=,$(INDEXING_TESTS))

test-containers: install
	images=$$(.ci/images) && env $$images $(BIN)/pytest tests/containers

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p senserank
	$(BIN)/lint-imports

install: .venv/installed

# The package is spread over several folders, which only a strict editable install shows to mypy.
# Such an install lists its files, so it is repeated when they change.
.venv/installed: pyproject.toml constraints.txt $(SOURCES)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "senserank needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --config-settings editable_mode=strict --editable '.[dev]'
	touch $@
