# `make CONDA= ...` uses venv and pip even where conda is installed.
VENV ?= .venv
CONDA ?= $(notdir $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool)))))
PYTHON ?= python3
BIOME ?= npx --yes @biomejs/biome@2.6.12

.PHONY: demo test docs lint format

demo: $(VENV)/.ready
	$(VENV)/bin/graphkit demo demo-study

test: $(VENV)/.ready
	$(VENV)/bin/python -m pytest -q

# The site opens from site/index.html, without a network. A broken link fails the build.
docs: $(VENV)/.ready
	$(VENV)/bin/pip install --quiet --editable '.[docs]'
	$(VENV)/bin/mkdocs build

lint: $(VENV)/.ready
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache
	$(BIOME) ci --error-on-warnings

format: $(VENV)/.ready
	$(VENV)/bin/ruff format .
	$(BIOME) check --write

$(VENV)/.ready:
ifeq ($(CONDA),)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable '.[test]'
else
	$(CONDA) env create --yes --quiet --prefix "$(abspath $(VENV))" --file environment.yml
endif
	touch $@
