# Yoshida, Sugimoto & Oseki (2025): which architecture best predicts reading times.

ONE = CONFIG.study1


rule regress:
    input:
        words=rules.corpus.output.words,
        times=rules.corpus.output.times,
        frequency=lambda w: waits_for(*INPUTS.frequency_for(w.dataset)),
        surprisal=lambda w: PLAN.surprisal(ONE.models or CONFIG.models, [ONE.word_beam], w.dataset),
    output:
        [f"{OUT}/fits/dataset={{dataset}}/{{analysis}}/{table}.csv" for table in ANALYSIS_TABLES],
    log:
        f"{OUT}/logs/regress/{{dataset}}/{{analysis}}.log",
    params:
        code=digest_of("jobs.regress"),
        data=lambda w: INPUTS.content_of(*INPUTS.frequency_for(w.dataset)),
        frequency=lambda w: located(INPUTS.frequency_for(w.dataset)),
        frequency_columns=as_json(CONFIG.frequency_columns),
        analysis=lambda w: CONFIG.analysis_of(w.dataset, w.analysis).model_dump_json(),
        note=PLAN.note(),
    shell:
        "{JOB} regress --dataset {wildcards.dataset} --words {input.words:q} --times {input.times:q}"
        " --frequency {params.frequency:q} --surprisal {input.surprisal:q}"
        " --frequency_columns {params.frequency_columns:q} --name {wildcards.analysis}"
        " --analysis {params.analysis:q} --note {params.note:q} --outputs {output:q}"
        " 2>&1 | tee {log:q}"


use rule models as study1_table with:
    input:
        parts=[f"{OUT}/fits/dataset={dataset}/{name}/{{table}}.csv" for dataset, name in ONE.runs()],
    output:
        reported_table("{table}", "Study 1", caption="study1"),
    log:
        f"{OUT}/logs/tables/{{table}}.log",
    wildcard_constraints:
        table=any_of(ANALYSIS_TABLES),


rule study1:
    input:
        tables(ANALYSIS_TABLES),
        figures(name for name, table in FIGURES.items() if table in ANALYSIS_TABLES),
