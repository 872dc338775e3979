PYTHON ?= python3
BIN := .venv/bin
# The development set-up pins torch; the package itself takes any recent release.
TORCH ?= torch==2.13.0

.PHONY: demo test lint install gpu leaderboard

demo: .venv/.installed
	$(BIN)/lsopt run --problem nk --encoder tabu --head softmax --optimizer ppo-kl

test: lint
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.installed

# For a machine with an NVIDIA GPU and no network: see CONTRIBUTING.md.
gpu:
	$(PYTHON) benchmarks/on_gpu.py

BOARDS := neuro-ls ppo-ablation cartpole stable-rl variants
suite.ppo-ablation := ppo-ablation:generations=300
suite.stable-rl := benchmarks/suites/stable-rl.toml
suite.variants := benchmarks/suites/variants.toml
against.cartpole := --against "Simple ES 100"

leaderboard: $(BOARDS:%=board-%)

board-%: .venv/.installed
	$(BIN)/lsopt bench $(or $(suite.$*),$*) --out benchmarks/results/$* --threads 1
	$(BIN)/lsopt leaderboard benchmarks/results/$* $(against.$*) --out benchmarks/leaderboard/$*.md --force

.venv/.installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH) --editable .
	touch $@

.venv/.developing: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH) --editable ".[dev]"
	touch $@ .venv/.installed
