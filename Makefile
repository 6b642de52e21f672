# pocketsphinx has wheels for Python 3.11 and 3.13 only, so those come first.
PYTHON ?= $(shell for name in python3.11 python3.13 python3; do $$name -m venv -h >/dev/null 2>&1 && echo $$name && break; done)
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST := $(VENV)-lowest
UV := $(BIN)/uv --quiet
# A virtual microphone, a browser for the pages, an MQTT broker, a voice that says what the demo does not,
# and a maker of certificates.
PACKAGES := libportaudio2 libasound2-plugins pulseaudio pulseaudio-utils chromium mosquitto espeak-ng openssl

# Without bytecode on disk, every `slu` that a test starts would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: addon demo test packages lint suite lowest

demo: $(VENV)/.demo-installed
	$(BIN)/slu demo -o home

# A folder to copy into Home Assistant's addons folder.
addon: | $(BIN)/uv
	rm -rf dist/addon
	$(UV) build --wheel --out-dir dist/addon/slu
	cp deploy/addon/* dist/addon/slu

# Downloads wait on the network, so they overlap each other and the checks that need no Debian package.
test: | $(BIN)/uv
	$(MAKE) --no-print-directory --jobs 3 suite lowest

packages:
	.ci/debian-packages $(PACKAGES)

suite: packages lint
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --no-skips --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The oldest libraries that pyproject.toml allows. An old Numba must not replace the new one's cache.
lowest: $(LOWEST)/.installed
	OPENBLAS_NUM_THREADS=1 NUMBA_CACHE_DIR=$(LOWEST)/kernels $(LOWEST)/bin/python -m pytest -q -p no:cacheprovider \
		tests/test_starting.py tests/inputs/test_recorders.py tests/service/test_http.py

$(BIN)/uv:
	$(or $(PYTHON),python3) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile uv

$(VENV)/.demo-installed: pyproject.toml | $(BIN)/uv
	$(UV) pip install --python $(VENV) --editable .
	touch $@

$(VENV)/.test-installed: pyproject.toml | $(BIN)/uv
	$(UV) pip install --python $(VENV) --editable '.[test]'
	@# The oracle for Rhasspy's format. It pins old networkx and num2words, but works with the current ones.
	$(UV) pip install --python $(VENV) --no-deps rhasspy-nlu==0.4.0
	touch $@

# On a newer Python, "oldest" is the oldest with a wheel.
$(LOWEST)/.installed: pyproject.toml | $(BIN)/uv
	$(UV) venv --clear --python $(BIN)/python $(LOWEST)
	$(UV) pip install --python $(LOWEST) --resolution lowest-direct --requirements pyproject.toml --extra dask \
		--only-binary av,numba,numpy,pyyaml,safetensors,soxr
	$(UV) pip install --python $(LOWEST) --editable . httpx hypothesis pytest
	touch $@
