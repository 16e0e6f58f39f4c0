# Every target sets up what it needs in .venv, with the versions in constraints.txt.

PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PAPER := scaling multivariate factor susy angles noise redundancy separability

.PHONY: figures studies check check-rounding test test-lowest lint wheel bench accuracy calibration verdicts pins

# The paper's figures. Without the SUSY data, Figure 5 is redrawn from its committed table.
figures: $(VENV)/has-core
	$(BIN)/mirobust run --fresh --redraw-missing $(PAPER:%=configs/%.yaml)

# Every study, the slow ones too. An interrupted run resumes.
studies: $(VENV)/has-core
	$(BIN)/mirobust run --redraw-missing configs/*.yaml

check: $(VENV)/has-core
	$(BIN)/mirobust check

# The same, as an older x86 processor would round. Run it after a change to what trains.
check-rounding: $(VENV)/has-core
	OPENBLAS_CORETYPE=Nehalem NPY_DISABLE_CPU_FEATURES='X86_V3 X86_V4 AVX512_ICL AVX512_SPR' \
		$(BIN)/mirobust check

test: $(VENV)/has-dev
	$(BIN)/python -c 'from mirobust.estimators import warm_up; warm_up()'
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist worksteal

# The tests that lean on other libraries, with each dependency at the lowest version declared.
# Those have wheels only for the oldest Python.
LOWEST := $(VENV)/lowest
LOWEST_TESTS := tests/reading tests/plotting tests/formats tests/cli/test_summary.py \
	tests/test_environments.py tests/experiment/test_config.py tests/experiment/test_document.py \
	tests/experiment/test_schema.py tests/estimators/test_reference_values.py \
	tests/cli/test_estimate.py tests/simulation/sources/test_table.py
test-lowest: | $(BIN)/python
	$(BIN)/python -m venv --clear $(LOWEST)
	sed -n '/^dependencies/,/^bench/p' pyproject.toml | grep -o '"[^"]*>=[^"]*"' \
		| sed 's/"//g; s/\[.*\]//; s/>=/==/' > $(LOWEST)/lowest.txt
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		-c $(LOWEST)/lowest.txt --editable '.[excel,parquet]' hypothesis jsonschema pytest-timeout
	NUMBA_CACHE_DIR=$(LOWEST)/numba $(LOWEST)/bin/pytest --quiet --disable-warnings $(LOWEST_TESTS)

lint: $(VENV)/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

wheel: $(VENV)/has-dev
	rm -rf dist
	$(BIN)/python -m build --outdir dist

bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks

# Public tables, the search for high readings, error bars, the ablation and the constants.
accuracy: $(VENV)/has-bench
	$(BIN)/python -m benchmarks.accuracy

# How often error bars and p-values are wrong on dependent rows, and the error of entropy. Hours.
calibration: $(VENV)/has-bench
	for part in unrelated coupled remedies given transfer weighted; do \
		$(BIN)/python -m benchmarks.dependence $$part 200; done
	$(BIN)/python -m benchmarks.conditional_test 100
	$(BIN)/python -m benchmarks.entropy

# How often the verdicts of features, pairs and audit are wrong.
verdicts: $(VENV)/has-bench
	$(BIN)/python -m benchmarks.planted
	for part in features gains pairs audit; do $(BIN)/python -m benchmarks.verdicts $$part; done

# Run this after changing the dependencies in pyproject.toml.
pins: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--fork-strategy fewest --custom-compile-command 'make pins' \
		--output-file constraints.txt pyproject.toml

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "mirobust needs Python 3.11 or newer: make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/has-core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/has-dev $(VENV)/has-bench: $(VENV)/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$*]'
	@touch $@ $(VENV)/has-core
