PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint wheel-check lowest-check

demo: $(INSTALLED)
	$(BIN)/clinecast demo demo

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(INSTALLED)
	PYTHON=$(PYTHON) .ci/try-wheel requirements.txt

lowest-check: $(INSTALLED)
	$(BIN)/python .ci/lowest_versions.py >.venv/lowest.txt
	PYTHON=$(PYTHON) .ci/try-wheel .venv/lowest.txt --extras

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@
