# make                     build the environment if needed, and run the demo
# make STUDY=open-small    run a study from workflow/studies/
# make test | lint | env

CORES ?= all
# A cluster's login node has no card, but its jobs will.
CARDS := $(shell nvidia-smi --list-gpus 2>/dev/null | grep ^GPU)
DEVICE ?= $(if $(CARDS)$(shell sinfo --noheader --format %G 2>/dev/null | grep gpu),cuda,cpu)
# Without a driver to ask, conda has to be told which CUDA the nodes have.
DRIVER := $(if $(filter cuda,$(DEVICE)),$(if $(CARDS),,CONDA_OVERRIDE_CUDA=$${CONDA_OVERRIDE_CUDA:-12.9}))
ENV := $(CURDIR)/.conda
IN_ENV := PATH="$(ENV)/bin:$$PATH"
BOOTSTRAP := .bootstrap/bin/micromamba
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) $(BOOTSTRAP))

.PHONY: run env test lint
run: env
	$(IN_ENV) snakemake --cores $(CORES) $(ARGS) \
		$(if $(filter-out demo,$(STUDY)),--configfile workflow/studies/$(STUDY).yaml)

test: env
	$(IN_ENV) pytest $(ARGS)

lint: env
	$(IN_ENV) ruff check .
	$(IN_ENV) ruff format --check .
	$(IN_ENV) mypy
	$(IN_ENV) snakefmt --check Snakefile workflow

env: .conda/.installed

.conda/.created-$(DEVICE): envs/$(DEVICE).yaml | $(filter $(BOOTSTRAP),$(CONDA))
	rm -rf "$(ENV)"
	$(DRIVER) $(CONDA) env create --yes --quiet --prefix "$(ENV)" --file $<
	touch $@

.conda/.installed: .conda/.created-$(DEVICE) pyproject.toml
	"$(ENV)/bin/python" -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

$(BOOTSTRAP):
	python3 -m venv .bootstrap/venv
	.bootstrap/venv/bin/pip install --quiet py-rattler
	.bootstrap/venv/bin/python envs/get_micromamba.py .bootstrap
