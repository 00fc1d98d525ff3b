PYTHON ?= python3
BIN := .venv/bin
ARGS ?=

.PHONY: run test sweep coverage verdicts bench load clients openapi constraints

run: .venv/installed-run  ## serve on http://127.0.0.1:8000
	$(BIN)/statbook serve $(ARGS)

test: .venv/installed-test  ## lint, types, import rules and tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -n auto $(ARGS)

sweep: .venv/installed-test  ## tails against mpmath, at length
	$(BIN)/python -m benchmarks.accuracy $(ARGS)

coverage: .venv/installed-run  ## how often intervals cover, and flags are false alarms
	$(BIN)/python -m benchmarks.coverage $(ARGS)

verdicts: .venv/installed-run  ## how often a comparison claims to beat the mean on noise
	$(BIN)/python -m benchmarks.verdicts $(ARGS)

bench: .venv/installed-bench  ## speed beside the usual libraries, through each interface, the worst ratio first
	$(BIN)/python -m benchmarks.speed $(ARGS)

load: .venv/installed-bench  ## behaviour under overload; ARGS picks strains by name (needs Linux and nginx)
	$(BIN)/python -m benchmarks.load $(ARGS)

clients: .venv/installed-test  ## generate clients into build/, and call the service with each; ARGS picks languages
	PATH="$(CURDIR)/$(BIN):$$PATH" openapi/clients.sh $(ARGS)

openapi: .venv/installed-run  ## rewrite the committed OpenAPI document
	$(BIN)/statbook openapi > openapi/openapi.json

constraints:  ## pin the newest versions (needs uv)
	uv pip compile --quiet --universal --upgrade --all-extras --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e '.$(if $(filter-out run,$*),[$*])'
	touch $@
