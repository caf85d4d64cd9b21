PYTHON ?= python3
CALAMARI_PYTHON ?= python3.11
KRAKEN_PYTHON ?= python3.13
SHARED ?= ../shared
export SHARED

# Use the active environment, or else make .venv.
ENV := $(or $(VIRTUAL_ENV),$(CONDA_PREFIX),$(CURDIR)/.venv)
BIN := $(ENV)/bin
export PATH := $(BIN):$(PATH)
# Installs into the environment $(1). .ci/run puts uv in its place, which is quicker.
INSTALL = $(1)/bin/python -m pip install
INSTALLED := $(ENV)/.ocrd_marginalia-$(firstword $(shell pwd | cksum))

FRONT_END := ocrd_marginalia/web/site ocrd_marginalia/editing/site ocrd_marginalia/survey/site
ESLINT := build/eslint/node_modules/.bin/eslint

TESSDATA_PREFIX ?= $(wildcard /usr/share/tesseract-ocr/*/tessdata)
DOCKER_BASE_IMAGE ?= ocrd/core:v3.13.3
DOCKER_TAG ?= ocrd/marginalia

.PHONY: help deps deps-ubuntu deps-test install install-dev build demo test test-calamari test-kraken test-neighbours test-network lint lint-front-end bench figures docker docker-cuda

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 18

$(BIN)/python:
	$(PYTHON) -m venv $(ENV)

$(INSTALLED): pyproject.toml ocrd-tool.json | $(BIN)/python
	$(call INSTALL,$(ENV)) -e .
	touch $@

$(INSTALLED)-test: $(INSTALLED)
	$(call INSTALL,$(ENV)) -e '.[test]'
	touch $@

deps-ubuntu: ## Install the system packages (as root)
	apt-get install -y --no-install-recommends python3-venv libmagic1

deps: install ## The same as install

deps-test: $(INSTALLED)-test ## Install in editable mode, with the test tools

install: | $(BIN)/python ## Install
	$(call INSTALL,$(ENV)) .

install-dev: $(INSTALLED) ## Install in editable mode

build: deps-test ## Build the wheel and the sdist
	$(BIN)/python -m build

demo: install-dev ## Draw sample pages and read them into demo/
	rm -rf demo/pages demo/result
	$(BIN)/marginalia samples -o demo/pages
	$(BIN)/marginalia run demo/pages -o demo/result
	cat demo/result/text/sample-1.txt

# Threads that spin while they wait would starve the other process.
test: deps-test ## Run the tests
	GOMP_SPINCOUNT=1000 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

# Calamari and kraken run on older Pythons only, and pin other packages, so each gets an environment of its own.
# They wait for deps-test, since two installs at once would both write the egg-info folder.
test-calamari: deps-test ## Compare with real Calamari, in CALAMARI_PYTHON
	$(CALAMARI_PYTHON) -m venv build/calamari
	$(call INSTALL,build/calamari) -q -e '.[calamari]' hypothesis pytest
	build/calamari/bin/python -c 'import calamari_ocr'
	build/calamari/bin/python -m pytest tests/test_calamari.py

test-kraken: deps-test ## Compare with real kraken, in KRAKEN_PYTHON
	$(KRAKEN_PYTHON) -m venv build/kraken
	$(call INSTALL,build/kraken) -q -e '.[kraken,trocr]' hypothesis pytest
	build/kraken/bin/python -c 'import kraken'
	build/kraken/bin/python -m pytest tests/test_kraken.py

test-neighbours: deps-test ## Test between Tesseract, page-to-alto and dinglehopper; needs tesseract-ocr-fra
	$(PYTHON) -m venv build/neighbours
	$(call INSTALL,build/neighbours) -q ocrd_tesserocr ocrd-page-to-alto dinglehopper
	NEIGHBOURS=$(CURDIR)/build/neighbours/bin TESSDATA_PREFIX=$(TESSDATA_PREFIX) \
		$(BIN)/python -m pytest tests/test_neighbours.py

test-network: install-dev ## Run a workflow on a Processing Server and kill a worker; needs RabbitMQ and MongoDB
	$(BIN)/python deployment/check_network.py

$(ESLINT):
	npm install --silent --no-audit --no-fund --prefix build/eslint eslint@10.17.0 @eslint/js@10.0.1 globals@17.16.0 prettier@3.10.3

lint-front-end: $(ESLINT) ## Run ESLint and Prettier; needs Node.js 26 and npm
	$(ESLINT) $(FRONT_END)
	$(dir $(ESLINT))prettier --print-width 120 --check eslint.config.mjs $(foreach site,$(FRONT_END),'$(site)/*.{js,css}')

lint: deps-test lint-front-end ## Run ruff, mypy, import-linter and the front end's linters
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install-dev ## Score and time the processors on the dev data in SHARED
	$(BIN)/python benchmarks/accuracy.py

figures: deps-test ## Measure anew the tables of docs/benchmarks.md; benchmarks/manual.py says what it needs
	$(BIN)/python benchmarks/manual.py build/figures

docker: ## Build the CPU image
	docker build --build-arg DOCKER_BASE_IMAGE=$(DOCKER_BASE_IMAGE) --build-arg PIP_EXTRA_INDEX_URL \
		--build-arg VCS_REF=$$(git rev-parse --short HEAD) --build-arg BUILD_DATE=$$(date -u +%FT%TZ) \
		-t $(DOCKER_TAG) .

docker-cuda: ## Build the CUDA image
	$(MAKE) docker DOCKER_BASE_IMAGE=ocrd/core-cuda-torch:v3.13.3 DOCKER_TAG=$(DOCKER_TAG):cuda

include recipes/models.mk recipes/notes.mk
