# `make CONDA= ...` uses venv and pip even where conda is installed.
VENV ?= .venv
CONDA ?= $(notdir $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool)))))
PYTHON ?= python3

.PHONY: demo test lint

demo: $(VENV)/.ready
	$(VENV)/bin/graphkit demo demo-study

test: $(VENV)/.ready
	$(VENV)/bin/python -m pytest -q

lint: $(VENV)/.ready
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

$(VENV)/.ready:
ifeq ($(CONDA),)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable '.[test]'
else
	$(CONDA) env create --yes --quiet --prefix "$(abspath $(VENV))" --file environment.yml
endif
	touch $@
