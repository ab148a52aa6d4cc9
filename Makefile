# `make` installs everything into .venv and runs the demo. `make test` checks the project.

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python3; do \
  $$name -c '$(SUPPORTED)' 2>/dev/null && break; done; echo $$name)
VENV := .venv
DATA ?= $(firstword $(wildcard ../shared/data) data)
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo install test test-quick test-long pytest lint test-cluster test-install bench rivals benchmark lambda-one tables publish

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

bench: $(VENV)/rivals
	$(BIN)/python -m benchmarks "$(DATA)" $(ONLY)

rivals: $(VENV)/rivals

# fastText is compiled, so this needs a C++ compiler.
$(VENV)/rivals: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[benchmark]'
	touch $@

# The studies share downloads, and the first rule for each may make it.
benchmark: $(VENV)/rivals
	$(BIN)/snakemake --snakefile benchmarks/Snakefile --workflow-profile profiles/default --allow-ambiguity \
	  --cores all $(OPTIONS) --config data_dir="$(DATA)" $(if $(ONLY),only="$(ONLY)") $(if $(AUTOTUNE),autotune=$(AUTOTUNE))

# Needs the replication's dim 100 in results/replication/.
lambda-one: $(INSTALLED)
	$(BIN)/python -m benchmarks.lambda_one results/replication

# From results/reference/*/scores.csv: no data, training or network.
tables: $(INSTALLED)
	$(BIN)/python -m tools.rebuild

# Takes the finished study or benchmark in results/$(STUDY) into results/reference/.
publish: $(INSTALLED)
	$(BIN)/python -m tools.publish $(STUDY)
	$(BIN)/python -m tools.rebuild
