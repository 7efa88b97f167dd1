# Surprisal from sequential and syntactic language models, tested against human reading.
#
#     snakemake --cores N [--configfile workflow/studies/NAME.yaml] [TARGET]
#
# Targets: all (the default), study1, study2, models, figures, publish.

from snakemake.utils import min_version

min_version("9.27")

# A config file that names its study stands alone. Anything less changes the demo.
if not (workflow.overwrite_configfiles and "study" in config):

    configfile: "config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/surprisal.smk"
include: "workflow/rules/figures.smk"


if CONFIG.simulation:

    include: "workflow/rules/simulation.smk"


if CONFIG.silver:

    include: "workflow/rules/silver.smk"


if CONFIG.study1:

    include: "workflow/rules/study1.smk"


if CONFIG.study2:

    include: "workflow/rules/study2.smk"


if CONFIG.suites:

    include: "workflow/rules/suites.smk"


rule all:
    default_target: True
    input:
        tables(PLAN.tables),
        figures(PLAN.figures),
        rules.provenance.output,
