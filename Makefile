VENV ?= .venv
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
EXTRAS ?= dev
export PATH := $(abspath $(VENV))/bin:$(PATH)

# Version 0.1.0, which the tests of the migration and some benchmarks run. It needs python3.11.
RELEASED := $(VENV)/released
export DATADIET_RELEASED ?= $(abspath $(wildcard $(RELEASED)/bin/datadiet))

.PHONY: install released demo test test-spark lint bench

install: $(VENV)/.installed-$(EXTRAS)

$(VENV)/.installed-%: pyproject.toml constraints.txt .python-version
	@$(PYTHON) -c '' 2>/dev/null || { \
	  echo "datadiet needs Python $(VERSION), and $(PYTHON) is not on the path. Get it with"; \
	  echo "'uv python install $(VERSION)' or from python.org, or run make with PYTHON=/its/path."; \
	  exit 1; }
	test -d $(VENV)/lib/python$(VERSION) || $(PYTHON) -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@

released: install
	python3.11 -m venv --clear $(RELEASED)
	git archive --prefix=source/ d97f7f5 | tar -x -C $(RELEASED)
	$(RELEASED)/bin/pip install --quiet --constraint $(RELEASED)/source/constraints.txt $(RELEASED)/source

demo: install
	$(VENV)/bin/datadiet demo

test: install
	$(VENV)/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --ignore tests/python/spark

test-spark: install $(VENV)/.installed-spark
	$(VENV)/bin/pytest tests/python/spark

lint: install
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/sqlfluff lint models analyses macros tests

bench: install $(VENV)/.installed-spark
	LOG="$(LOG)" $(VENV)/bin/python -m benchmarks $(ONLY)
