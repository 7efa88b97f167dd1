# Download a group of listed files where they are absent, and check every hash.
rule retrieve:
    output:
        f"{OUT}/retrieved/{{group}}.csv",
    log:
        f"{OUT}/logs/retrieve/{{group}}.log",
    localrule: True
    params:
        state=lambda w: INPUTS.group_state(w.group),
    shell:
        "{JOB} retrieve --listing {INPUTS.listing:q} --group {wildcards.group}"
        " --output {output:q} 2>&1 | tee {log:q}"


rule corpus:
    input:
        data=lambda w: waits_for(CONFIG.corpora[w.dataset].path),
    output:
        words=f"{OUT}/datasets/{{dataset}}/words.parquet",
        times=f"{OUT}/datasets/{{dataset}}/times.parquet",
    log:
        f"{OUT}/logs/corpus/{{dataset}}.log",
    wildcard_constraints:
        dataset=any_of(CONFIG.corpora),
    params:
        code=digest_of("jobs.corpus"),
        data=lambda w: INPUTS.content_of(CONFIG.corpora[w.dataset].path),
        corpus=lambda w: INPUTS.corpus(w.dataset).model_dump_json(
            exclude={"stand_in", "covariates"}
        ),
        note=PLAN.note(),
    shell:
        "{JOB} corpus --corpus {params.corpus:q} --note {params.note:q}"
        " --words {output.words:q} --times {output.times:q} 2>&1 | tee {log:q}"


rule provenance:
    input:
        data=waits_for(*INPUTS.everything),
    output:
        directory(f"{OUT}/provenance"),
    log:
        f"{OUT}/logs/provenance.log",
    localrule: True
    params:
        data=content_of(*INPUTS.everything),
        config=lambda w: json.dumps(PLAN.resolved()),
    shell:
        "{JOB} provenance --config {params.config:q} --data {input.data:q}"
        " --output {output:q} 2>&1 | tee {log:q}"
