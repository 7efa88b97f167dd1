# One job for each model, seed, beam and dataset.

RUN = "model={model}/seed={seed}/beam={beam}/dataset={dataset}"
SURPRISAL, SURPRISAL_LOG = f"{OUT}/surprisal/{RUN}/surprisal.parquet", f"{OUT}/logs/score/{RUN}.log"
ITEMS = CONFIG.study2.dataset if CONFIG.study2 else None
FORCED = f"{ITEMS}-forced"


def words_of(wildcards):
    dataset = ITEMS if wildcards.dataset == FORCED else wildcards.dataset
    return f"{OUT}/datasets/{dataset}/words.parquet"


def record(wildcards):
    """What the file says about itself."""
    run = dict(wildcards, seed=int(wildcards.seed), beam=int(wildcards.beam))
    return json.dumps(run | {"unit": "bits", "note": PLAN.note()}, sort_keys=True)


rule score:
    input:
        model=trained_here,
        words=words_of,
        pairs=lambda w: [f"{OUT}/datasets/{ITEMS}/items.parquet"] * (w.dataset in (ITEMS, FORCED)),
    output:
        SURPRISAL,
    log:
        SURPRISAL_LOG,
    wildcard_constraints:
        model=PLAN.pattern(lambda model: model.is_ours),
    resources:
        gpu=GPUS,
    params:
        code=digest_of("jobs.score"),
        model=model_folder,
        weights=loaded_content,
        beam=lambda w: CONFIG.search.beam(int(w.beam)).model_dump_json() if int(w.beam) else "{}",
        forced=lambda w: w.dataset == FORCED,
        record=record,
    shell:
        "{JOB} score --model {params.model:q} --words {input.words:q} --items {input.pairs:q}"
        " --forced {params.forced} --beam {params.beam:q} --device {CONFIG.device}"
        " --record {params.record:q} --output {output:q} 2>&1 | tee {log:q}"


rule score_huggingface:
    input:
        words=words_of,
    output:
        SURPRISAL,
    log:
        SURPRISAL_LOG,
    wildcard_constraints:
        model=PLAN.pattern(lambda model: model.huggingface),
    resources:
        gpu=GPUS,
    params:
        code=digest_of("jobs.score_huggingface"),
        name=lambda w: CONFIG.models[w.model].huggingface,
        revision=lambda w: revision_of(CONFIG.models[w.model].huggingface),
        leading_space=lambda w: CONFIG.models[w.model].leading_space,
        record=record,
    shell:
        "{JOB} score_huggingface --name {params.name:q} --leading_space {params.leading_space}"
        " --revision {params.revision:q}"
        " --words {input.words:q} --device {CONFIG.device} --record {params.record:q}"
        " --output {output:q} 2>&1 | tee {log:q}"


rule score_ready:
    input:
        data=rules.corpus.input.data,
    output:
        SURPRISAL,
    log:
        SURPRISAL_LOG,
    wildcard_constraints:
        model=PLAN.pattern(lambda model: model.ready),
    params:
        code=digest_of("jobs.score_ready"),
        data=rules.corpus.params.data,
        corpus=rules.corpus.params.corpus,
        ready=lambda w: CONFIG.models[w.model].ready.model_dump_json(),
        record=record,
    shell:
        "{JOB} score_ready --corpus {params.corpus:q} --ready {params.ready:q}"
        " --record {params.record:q} --output {output:q} 2>&1 | tee {log:q}"
