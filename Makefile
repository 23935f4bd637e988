# Needs Python 3.11 or newer. Everything is installed in .venv, at the versions of requirements.lock.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready

.PHONY: run test quick lint bench lock

run: $(READY)
	$(BIN)/soilcli run configs/harha.yaml

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# The tests that need no compiler, browser or second process.
QUICK := tests/test_architecture.py tests/spec tests/tabular tests/analysis tests/expression \
	tests/data/test_split.py tests/data/test_dataset.py tests/models/test_linear.py \
	--ignore tests/expression/test_compiled.py

quick: $(READY)
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile $(QUICK)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.libraries
	$(BIN)/python -m benchmarks.sizes
	$(BIN)/python -m benchmarks.options

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --quiet -o requirements.lock

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
