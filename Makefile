PYTHON ?= python3
# Compiling every module of every dependency takes longer than compiling the used ones on first use.
INSTALL := .venv/bin/pip install --quiet --disable-pip-version-check --no-compile --editable
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
PYTEST := pytest -q -n auto --dist worksteal

.PHONY: demo test test-all test-lowest lint benchmarks

demo: .venv/.installed
	$(BIN)/scrapy crawl uspto -a date=1979-07-03 -a source=demo

test: .venv/.installed-test
	$(BIN)/$(PYTEST) -m "not slow"

test-all: .venv/.installed-test
	$(BIN)/$(PYTEST)

# Every test, on the oldest release of each dependency that pyproject.toml allows.
test-lowest: .venv/lowest/.installed
	.venv/lowest/bin/$(PYTEST)

lint: .venv/.installed-test .venv/.installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.installed-benchmark
	for name in extract mutations repair bulk_readers collection template_quality template_speed template_scale table4 rules web wild judge typed_values discovery discovery_speed kinds self_repair real_redesigns addon_cost crawl saved_pages query enrich report; \
	do $(BIN)/python -m benchmarks.$$name || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/lowest/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check "uv>=0.8"
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) --resolution lowest-direct --editable ".[test]"
	@touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[$*]"
	@touch $@
