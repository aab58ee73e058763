PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/installed
	$(BIN)/rhosweep run paper --seeds 2 --out results/paper

test: .venv/installed-dev .venv/installed-moa
	$(BIN)/pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# For example: make bench ARGS="--short moa shapes". ARGS=--help lists the parts.
bench: .venv/installed .venv/installed-moa
	$(BIN)/python -m benchmarks.forest $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev,text]"
	touch $@ .venv/installed

# Only MOA's jar is wanted from capymoa, whose dependencies would hold pandas back.
.venv/installed-moa: | $(BIN)/python
	$(BIN)/python -m pip install --quiet "jpype1~=1.7,!=1.7.0"
	$(BIN)/python -m pip install --quiet --no-deps "capymoa>=0.15.1"
	touch $@
