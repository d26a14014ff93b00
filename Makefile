# Each target sets up what it needs. PYTHON must be 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
PEERS := $(patsubst benchmarks/requirements/%.txt,.venv-%/installed,$(wildcard benchmarks/requirements/*.txt))
# Else each command that a test or a benchmark starts would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test reproduce record bench docs clean

demo: .venv/installed
	$(BIN)/fnett train experiments/ediav.yaml

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n auto --dist worksteal

reproduce: .venv/installed
	$(BIN)/fnett reproduce

# Accepts today's verdicts and figures as the recorded ones. It needs the public data under FNETT_DATA.
record: .venv/installed
	$(BIN)/fnett reproduce --record
	cp results/reproduce/claims.md docs/reproduced.md

bench: .venv/installed .venv-released/installed $(PEERS)
	$(BIN)/python -m benchmarks

docs: .venv/installed
	$(BIN)/python docs/write_reference.py

clean:
	rm -rf .venv .venv-* .mypy_cache .pytest_cache .ruff_cache .hypothesis dist

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "fnett needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv-%/installed: benchmarks/requirements/%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement $<
	touch $@

# Release 0.1.0, as one more peer.
.venv-released/installed:
	$(PYTHON) -m venv $(@D)
	git archive --output $(@D)/fnett.tar.gz --prefix fnett/ a6a63f1
	$(@D)/bin/python -m pip install --quiet $(@D)/fnett.tar.gz
	touch $@
