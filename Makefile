# Each target sets up what it needs in .venv. Choose the interpreter with `make PYTHON=python3.13 ...`.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test quick lint format docs outputs bench clean

demo: $(VENV)/.has-eigenlens
	$(BIN)/eigenlens demo

test: $(VENV)/.has-test
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

quick: $(VENV)/.has-test
	$(BIN)/python -m pytest -n auto --dist worksteal -q -m "not slow" $(ARGS)

lint: $(VENV)/.has-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	npm run --silent lint

format: $(VENV)/.has-dev node_modules/.installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	npm run --silent format

docs: $(VENV)/.has-docs
	$(BIN)/mkdocs $(or $(ARGS),build --strict)

outputs: $(VENV)/.has-test
	$(BIN)/python -m pip install --quiet nbclient ipykernel
	$(BIN)/python docs/refresh_outputs.py $(ARGS)

bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/run.py $(ARGS)
	$(if $(ARGS),,$(BIN)/python benchmarks/jobs.py)

clean:
	rm -rf .venv node_modules .mypy_cache .pytest_cache .ruff_cache build dist site eigenlens-demo*.html

node_modules/.installed: package.json
	npm install --loglevel=error
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "eigenlens needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-eigenlens: pyproject.toml | $(BIN)/pip
	@echo "Installing eigenlens into $(VENV); the first time takes a minute or two."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	@echo "Installing eigenlens[$*] into $(VENV); the first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/.has-eigenlens
