VENV ?= .venv
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
EXTRAS ?= dev
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: install demo test test-spark lint bench

install: $(VENV)/.installed-$(EXTRAS)

$(VENV)/.installed-%: pyproject.toml constraints.txt .python-version
	@$(PYTHON) -c '' 2>/dev/null || { \
	  echo "datadiet needs Python $(VERSION), and $(PYTHON) is not on the path. Get it with"; \
	  echo "'uv python install $(VERSION)' or from python.org, or run make with PYTHON=/its/path."; \
	  exit 1; }
	test -d $(VENV)/lib/python$(VERSION) || $(PYTHON) -m venv --clear $(VENV)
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
	LOG="$(LOG)" $(VENV)/bin/python -m benchmarks $(ONLY)
