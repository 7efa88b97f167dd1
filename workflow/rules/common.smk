# What all rules share.
#
# A rule only connects files. Its params are its own settings, with digests of the code that it
# runs and of the user's files that it reads, so a change of content reruns exactly what depends on it.

import json
import shlex
import subprocess
import sys
from pathlib import Path

from synsurp.errors import reported
from synsurp.memory import collect_seldom
from synsurp.pretrained.revisions import folder_revision, revision_of
from synsurp.stats.settings import ANALYSIS_TABLES
from synsurp.study.code import digest_of
from synsurp.study.plan import FIGURES, STUDY2_TABLES, SUITE_TABLES, Plan, any_of

collect_seldom()
with reported():
    PLAN = Plan(
        config,
        source=", ".join(map(str, workflow.configfiles)),
        listing=Path(workflow.basedir, "workflow", "sources.tsv"),
    )
CONFIG, INPUTS, OUT = PLAN.config, PLAN.inputs, str(PLAN.results)
JOB = f"{shlex.quote(sys.executable)} -m synsurp.jobs"
GPUS = int(CONFIG.device == "cuda")


wildcard_constraints:
    model=any_of(CONFIG.models),
    dataset="[^/]+",
    seed=r"\d+",
    beam=r"\d+",


def tables(names):
    return [f"{OUT}/tables/{name}.csv" for name in names]


def figures(names):
    return [f"{OUT}/figures/{name}.{kind}" for name in names for kind in ("png", "pdf")]


def located(paths):
    return [str(INPUTS.locate(path)) for path in paths]


def waits_for(*paths):
    """The dates of the user's own files say nothing, so they rerun nothing. `content_of` does."""
    return [
        file if INPUTS.is_made_here(file) else ancient(file) for file in INPUTS.wait_for(*paths)
    ]


def content_of(*paths):
    return lambda wildcards: INPUTS.content_of(*paths)


def trained_here(wildcards):
    """The folder of a job's model, unless that is loaded."""
    is_trained = CONFIG.models[wildcards.model].is_trained
    return [model_folder(wildcards)] if is_trained else []


def model_folder(wildcards):
    return str(PLAN.model_folder(wildcards.model, int(wildcards.seed)))


def loaded_content(wildcards):
    return "" if trained_here(wildcards) else folder_revision(Path(model_folder(wildcards)))


def as_json(settings):
    """A params function, because Snakemake would take the braces of a string for wildcards."""
    return lambda wildcards: settings.model_dump_json()


def reported_table(name, category, caption=None):
    caption = f"../report/{caption or name}_table.rst"
    return report(tables([name])[0], caption, category=category, labels={"table": name})


if workflow.dryrun:
    for message in INPUTS.missing:
        logger.warning(message)


onstart:
    rules_to_run = {job.rule.name for job in workflow.dag.needrun_jobs()}
    if INPUTS.missing and rules_to_run - {"figures"}:
        sys.exit("\n".join(f"error: {message}" for message in INPUTS.missing))
    if rules_to_run & {"train", "train_on_backbone", "parser"}:
        # A cluster's login node need not have the device that its jobs will get.
        device = CONFIG.device if workflow.local_exec else "cpu"
        if subprocess.call([sys.executable, "-m", "synsurp", "doctor", "--device", device]):
            sys.exit("error: no job was started, because the checks above failed")
