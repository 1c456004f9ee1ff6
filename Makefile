PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark pins

run: .venv/installed
	$(BIN)/snakemake --cores all

# Three workers keep two cores busy, as some tests wait for a scheduler.
test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/mypy

# ZENG names a folder with one of Zeng's sets; without it, a simulated one stands in.
benchmark: .venv/installed-benchmark
	$(BIN)/python benchmarks/speed.py $(if $(ZENG),--zeng $(ZENG))
	$(BIN)/python benchmarks/layers.py

# pip, because it compiles bytecode: without that, every job imports TensorFlow twice as slowly.
.venv/installed: envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"poolbench needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv/installed-dev: envs/requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet --requirement $<
	touch $@

# PyTorch's own dependencies differ by platform and build, so they are left to pip.
.venv/installed-benchmark: .venv/installed
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --no-build-isolation \
		--editable '.[benchmark]'
	touch $@

# Needs uv. Keeps the present versions where they still fit; delete the files to upgrade all.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
pins:
	$(COMPILE) pyproject.toml --group build --output-file envs/requirements.txt
	$(COMPILE) --group dev --constraint envs/requirements.txt --output-file envs/requirements-dev.txt
	$(BIN)/python envs/conda.py
