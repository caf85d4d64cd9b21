PYTHON ?= python3
SHARED ?= ../shared
export SHARED

# Use the active environment, or else make .venv.
ENV := $(or $(VIRTUAL_ENV),$(CONDA_PREFIX),$(CURDIR)/.venv)
BIN := $(ENV)/bin
export PATH := $(BIN):$(PATH)
PIP := $(BIN)/python -m pip
INSTALLED := $(ENV)/.ocrd_marginalia-$(firstword $(shell pwd | cksum))

DOCKER_BASE_IMAGE ?= ocrd/core:v3.13.3
DOCKER_TAG ?= ocrd/marginalia

.PHONY: help deps deps-ubuntu deps-test install install-dev build demo test lint bench docker

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 18

$(BIN)/python:
	$(PYTHON) -m venv $(ENV)

$(INSTALLED): pyproject.toml ocrd-tool.json | $(BIN)/python
	$(PIP) install -e .
	touch $@

$(INSTALLED)-test: $(INSTALLED)
	$(PIP) install -e '.[test]'
	touch $@

deps-ubuntu: ## Install the system packages (as root)
	apt-get install -y --no-install-recommends python3-venv libmagic1

deps: install ## The same as install

deps-test: $(INSTALLED)-test ## Install in editable mode, with the test tools

install: | $(BIN)/python ## Install
	$(PIP) install .

install-dev: $(INSTALLED) ## Install in editable mode

build: deps-test ## Build the wheel and the sdist
	$(BIN)/python -m build

demo: install-dev ## Draw sample pages and read them into demo/
	rm -rf demo/pages demo/result
	$(BIN)/marginalia samples -o demo/pages
	$(BIN)/marginalia run demo/pages -o demo/result
	cat demo/result/text/sample-1.txt

test: deps-test ## Run the tests
	$(BIN)/python -m pytest

lint: deps-test ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install-dev ## Score and time the processors on the dev data in SHARED
	$(BIN)/python benchmarks/accuracy.py

docker: ## Build the image
	docker build --build-arg DOCKER_BASE_IMAGE=$(DOCKER_BASE_IMAGE) \
		--build-arg VCS_REF=$$(git rev-parse --short HEAD) --build-arg BUILD_DATE=$$(date -u +%FT%TZ) \
		-t $(DOCKER_TAG) .

include recipes/models.mk
