PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PARALLEL := -n auto --maxprocesses 4 --dist loadgroup

.PHONY: comparison notebooks optimisers proofs papers test test-long lowest lint bench

proofs: $(VENV)/.has-package
	$(BIN)/covarify check

papers: $(VENV)/.has-package
	$(BIN)/python docs/build_papers.py docs/papers.md

comparison: $(VENV)/.has-optimisers
	$(BIN)/python docs/build_comparison.py docs/comparison.md

test: $(VENV)/.has-test
	$(BIN)/pytest $(PARALLEL) -m "not long" --doctest-modules covarify tests

# optax and PyTorch, which no other target installs. Without them, the tests that need them skip.
# Gigabytes of CUDA come with torch, unless pip is set to look where a CPU build is.
optimisers: $(VENV)/.has-optimisers

# The case sets, the papers, the manual, the browser, the examples and the notebooks.
test-long: $(VENV)/.has-test
	$(BIN)/pytest $(PARALLEL) -m long tests
	$(BIN)/covarify check examples

# The same claims and tests, with the oldest version that pyproject.toml allows of each library.
lowest: $(VENV)/lowest/.has-test
	$(VENV)/lowest/bin/covarify check
	$(VENV)/lowest/bin/pytest $(PARALLEL) -m "not long" tests

notebooks: $(VENV)/.has-notebooks
	@test -e $(VENV)/.has-optimisers || echo "Notebook 8 also needs optax and PyTorch: run make optimisers"
	$(BIN)/jupyter lab notebooks

lint: $(VENV)/.has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy -p covarify
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("covarify needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-package: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.has-test $(VENV)/.has-notebooks $(VENV)/.has-lint $(VENV)/.has-bench: $(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@ $(VENV)/.has-package

# These versions, because the manual compares the two libraries' optimisers.
$(VENV)/.has-optimisers: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[optax,torch]' optax==0.2.9 jax==0.10.2 torch==2.13.0
	@touch $@ $(VENV)/.has-package

$(VENV)/lowest/.has-test: pyproject.toml | $(BIN)/pip
	$(PYTHON) -m venv $(@D)
	sed -n 's/^    "\([a-z0-9-]*\)>=\([0-9.]*\).*",$$/\1==\2/p' pyproject.toml > $(@D)/floors.txt
	test -s $(@D)/floors.txt
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $(@D)/floors.txt --editable '.[test]'
	@touch $@
