PYTHON ?= python3
BIN := .venv/bin

.PHONY: test lint

test: .venv/test
	$(BIN)/pytest -q -rs

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/test .venv/lint: .venv/%: .venv/base
	$(BIN)/pip install -q -e '.[$*]'
	touch $@

.PHONY: docs
docs: .venv/base
	$(BIN)/harnesscheck explain -o docs/rules.md
