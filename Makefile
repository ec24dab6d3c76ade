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
	$(BIN)/python -m compileall -q harnesscheck
	touch $@

.venv/test .venv/lint: .venv/%: .venv/base
	$(BIN)/pip install -q -e '.[$*]'
	touch $@

.PHONY: docs
docs: .venv/base
	$(BIN)/harnesscheck explain -o docs/rules.md
	$(BIN)/python -c "from harnesscheck.api.claims import claims_schema; print(claims_schema(), end='')" > docs/claims.schema.json

# The example has deliberate blockers, so its review ends with status 1. Any other failure is the tool's.
.PHONY: demo
demo: .venv/base
	$(BIN)/harnesscheck review examples/harness || test $$? -eq 1
	$(BIN)/harnesscheck verify examples/records --source examples/harness
