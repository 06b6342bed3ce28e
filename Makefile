PYTHON ?= python3
BIN := .venv/bin
PLAIN := .venv/plain-installed
DEVELOPMENT := .venv/development-installed

.PHONY: demo test lint wheel-check lowest-check

demo: $(PLAIN)
	$(BIN)/clinecast demo demo

test: $(DEVELOPMENT)
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadgroup

lint: $(DEVELOPMENT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check:
	PYTHON=$(PYTHON) .ci/try-wheel requirements.txt

lowest-check: $(DEVELOPMENT)
	$(BIN)/python .ci/lowest_versions.py >.venv/lowest.txt
	PYTHON=$(PYTHON) .ci/try-wheel .venv/lowest.txt --extras

# As constraints, the pins choose versions and add no package.
$(PLAIN): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable .
	touch $@

$(DEVELOPMENT): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --requirement requirements.txt --editable .
	touch $@ $(PLAIN)
