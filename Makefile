PYTHON ?= python3
MODEL ?= toxic-bert
BIN := .venv/bin

.PHONY: setup run test benchmark constraints

setup: .venv/.ready

.venv/.ready: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,experiment,x]'
	touch $@

run: setup
	$(BIN)/pytest --model=$(MODEL) --hatecheck-html=reports/report.html

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

benchmark: setup
	$(BIN)/python benchmarks/scoring.py
	$(BIN)/python benchmarks/plugin.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/report.py
	$(BIN)/python benchmarks/services.py
	$(BIN)/python benchmarks/probe.py

# Pins what is installed. The build tag of torch goes, so that the pin fits every platform.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
