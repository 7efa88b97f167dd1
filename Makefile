# make                     build the environment if needed, and run the demo
# make STUDY=open-small    run a study from workflow/studies/
# make shipped             train cag, rnng and rnng-lc anew, and put them in the package
# make test | lint | env

CORES ?= all
ENV := $(CURDIR)/.conda
IN_ENV := PATH="$(ENV)/bin:$$PATH"
BOOTSTRAP := .bootstrap/bin/micromamba
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) $(BOOTSTRAP))
SNAKEMAKE = $(IN_ENV) snakemake --cores $(CORES) $(ARGS) \
	$(if $(filter-out demo,$(STUDY)),--configfile workflow/studies/$(STUDY).yaml)
SHIPPED := cag rnng rnng-lc

.PHONY: run shipped env test lint
run: env
	$(SNAKEMAKE)

# Seed 1 of each, and then the measurements on their card.
shipped: STUDY = open
shipped: env
	$(SNAKEMAKE) -- $(SHIPPED:%=results/$(STUDY)/models/%/seed=1)
	set -e; for name in $(SHIPPED); do \
		$(IN_ENV) python benchmarks/ship.py results/$(STUDY)/models/$$name/seed=1 $$name; \
	done
	$(IN_ENV) python benchmarks/model_card.py $(SHIPPED:%=--model %)
	$(IN_ENV) python docs/write_tables.py

# Tests are small, so two processes with one thread each are quickest. They set the hub's timeout,
# in seconds, because its client overflows on an inherited one of over 24 days.
test: env
	$(IN_ENV) OMP_NUM_THREADS=1 HF_HUB_ETAG_TIMEOUT=600 \
		pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: env
	$(IN_ENV) ruff check .
	$(IN_ENV) ruff format --check .
	$(IN_ENV) mypy
	$(IN_ENV) snakefmt --check Snakefile workflow

env: .conda/.installed

.conda/.created: envs/synsurp.yaml | $(filter $(BOOTSTRAP),$(CONDA))
	rm -rf "$(ENV)"
	$(CONDA) env create --yes --quiet --prefix "$(ENV)" --file $<
	touch $@

.conda/.installed: .conda/.created pyproject.toml
	"$(ENV)/bin/python" -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

$(BOOTSTRAP):
	python3 -m venv .bootstrap/venv
	.bootstrap/venv/bin/pip install --quiet py-rattler
	.bootstrap/venv/bin/python envs/get_micromamba.py .bootstrap
