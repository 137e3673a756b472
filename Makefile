# Every target sets up what it needs. PYTHON picks the interpreter: make test PYTHON=python3.13
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# Setup compiles nothing, so the first import must keep its bytecode for every later process.
unexport PYTHONDONTWRITEBYTECODE
# One test process per core: further threads would only wait for each other.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

.PHONY: setup lint test test-lowest book check check-built check-trained benchmarks clean

setup: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --no-deps -r requirements.lock -e .
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: lint
	$(PYTEST)

# The library's tests, with each of its dependencies at the oldest version that it allows.
test-lowest: setup
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip compile --quiet --python .venv-lowest --resolution lowest-direct \
		--extra dask --extra studies pyproject.toml > .venv-lowest/lowest.txt
	$(BIN)/uv pip install --quiet --python .venv-lowest -r .venv-lowest/lowest.txt -e . \
		hypothesis matplotlib openpyxl polars pytest pytest-xdist
	OMP_NUM_THREADS=1 .venv-lowest/bin/pytest -n auto --dist worksteal --ignore tests/book

book: setup
	$(BIN)/jupyter-book build book --warningiserror --keep-going

check: check-built check-trained

# Slower checks on what was built: the book in a browser, and the wheel.
check-built: book
	$(PYTEST) tests/release -m "not trains"

# Those that train many models: stored scores, the book's notebooks, and spoiled tables.
check-trained: book
	$(PYTEST) tests/release -m trains

# Vowpal Wabbit is a yardstick for one benchmark, and nothing else needs it.
benchmarks: setup
	$(BIN)/python -m pip install --quiet vowpalwabbit==9.11.9
	$(BIN)/python -m benchmarks

clean:
	rm -rf _build book/generated dist .venv-lowest
