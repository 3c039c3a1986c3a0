VENV ?= .venv
PYTHON ?= python3
EXTRAS ?= dev
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: install demo test test-spark lint bench

install: $(VENV)/.installed-$(EXTRAS)

$(VENV)/.installed-%: pyproject.toml constraints.txt
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@

demo: install
	$(VENV)/bin/datadiet demo

test: install
	$(VENV)/bin/pytest --numprocesses auto --maxprocesses 4 --ignore tests/python/spark

test-spark: install $(VENV)/.installed-spark
	$(VENV)/bin/pytest tests/python/spark

lint: install
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/sqlfluff lint models analyses macros tests

bench: install $(VENV)/.installed-spark
	$(VENV)/bin/python -m benchmarks $(ONLY)
