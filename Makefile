PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test lint site weights results figures peer-test wheel-test lock
.NOTPARALLEL:

demo: .venv/.installed
	$(BIN)/robomem demo

test: .venv/.installed-dev
	$(BIN)/python -m compileall -q src # once, and not in each of the tests' many processes
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a website, in site/.
site: .venv/.installed-docs
	$(BIN)/mkdocs build --strict

# Scores the baselines again, resuming from runs/results, and then does as `figures` does.
results: .venv/.installed-dev
	$(BIN)/python benchmarks/results.py play

# Rewrites the figures in the README and the docs from the shipped episodes.
figures: .venv/.installed
	$(BIN)/python benchmarks/results.py figures

# Trains every model of recipes/weights.yaml in runs/weights. It takes hours, and resumes.
# With these settings torch keeps its compiled kernels and glibc its freed memory, which saves time.
weights: .venv/.installed-dev
	ONEDNN_PRIMITIVE_CACHE_CAPACITY=32768 LRU_CACHE_CAPACITY=32768 \
	MALLOC_TRIM_THRESHOLD_=4000000000 MALLOC_MMAP_THRESHOLD_=4000000000 \
	$(BIN)/python recipes/make_weights.py $(OPTIONS)

include .ci/peers.mk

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
	"$$scratch/bin/pip" install --quiet --editable ".[dev,docs,vlm]" torch==2.13.0 && \
	"$$scratch/bin/pip" freeze --exclude-editable > "$$scratch/pins" && \
	sed 's/+.*//' "$$scratch/pins" > requirements.lock

.venv/pyvenv.cfg:
	@PYTHON="$(PYTHON)" .ci/system-packages
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(INSTALL) ".[learn]"
	touch $@

.venv/.installed-dev: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(INSTALL) ".[dev,vlm]"
	touch $@ .venv/.installed

.venv/.installed-docs: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(INSTALL) ".[docs]"
	touch $@
