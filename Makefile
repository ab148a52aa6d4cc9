# `make` installs everything into .venv and runs the demo. `make test` checks the project.

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python3; do \
  $$name -c '$(SUPPORTED)' 2>/dev/null && break; done; echo $$name)
VENV := .venv
DATA ?= $(firstword $(wildcard ../shared/data) data)
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed
CORES ?= 2
BENCHMARK := $(BIN)/snakemake --snakefile benchmarks/Snakefile --workflow-profile profiles/default

.PHONY: demo install test test-quick test-long pytest lint test-cluster test-install rivals benchmark tables

demo: $(INSTALLED)
	@$(BIN)/domainvec run

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@"$(PYTHON)" -c '$(SUPPORTED)' 2>/dev/null || { \
	  echo "domainvec needs Python 3.11 to 3.13, but found: $$("$(PYTHON)" --version 2>/dev/null || echo none)."; \
	  echo "Install one, then run: make PYTHON=/path/to/python3.13"; exit 1; }
	"$(PYTHON)" -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[crawl,dev]'
	touch $@

test: $(INSTALLED)
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

# Leaves out the tests that tests/conftest.py finds slow.
test-quick: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m 'not slow'

test-long: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m long

pytest: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow benchmarks
	$(BIN)/snakemake --lint

# Needs root and Debian's Slurm packages; see docs/development.md.
test-cluster: $(INSTALLED)
	tests/slurm/with-cluster $(BIN)/pytest -m cluster

# Builds new environments on the newest versions that pip resolves, so it needs the package index.
test-install: $(INSTALLED)
	$(BIN)/pytest -m install

rivals: $(VENV)/rivals

# fastText is compiled, so this needs a C++ compiler.
$(VENV)/rivals: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[benchmark]'
	touch $@

# Measures the rows that are due, one on each core, and then fills in the docs. docs/benchmark.md explains ONLY.
benchmark: $(VENV)/rivals
	$(BENCHMARK) --cores $(CORES) --keep-going $(OPTIONS) --config data_dir="$(DATA)" only="$(ONLY)"

# From results/reference/ alone: no data, training or network.
tables: $(INSTALLED)
	$(BENCHMARK) docs --cores 1 --forceall --quiet all
	@echo "Rebuilt the tables and figures in results/reference/, and the numbers in README.md and docs/."
	@echo "The paper's are in results/reference/replication/: see tables/table1.md and figures/figure1.png."
