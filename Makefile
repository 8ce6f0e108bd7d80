PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test lint wheel-test lock

demo: .venv/.installed
	$(BIN)/robomem demo

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the wheel in a new environment, and runs the demo far from the checkout.
wheel-test:
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(PYTHON) -m venv "$$scratch/venv" && \
	"$$scratch/venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$$scratch" . && \
	"$$scratch/venv/bin/pip" install --quiet --constraint requirements.lock "$$scratch"/*.whl && \
	cd "$$scratch" && venv/bin/robomem demo

# Resolves every extra afresh. A torch pin without its "+cpu" suits every platform.
lock:
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(PYTHON) -m venv "$$scratch" && \
	"$$scratch/bin/pip" install --quiet --editable ".[dev,vlm]" torch==2.13.0 && \
	"$$scratch/bin/pip" freeze --exclude-editable > "$$scratch/pins" && \
	sed 's/+.*//' "$$scratch/pins" > requirements.lock

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) ".[learn]"
	touch $@

.venv/.installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) ".[dev,vlm]"
	touch $@ .venv/.installed
