# Yoshida, Sugimoto & Oseki (2025): which architecture best predicts reading times.

ONE = CONFIG.study1


rule power:
    input:
        words=rules.corpus.output.words,
        times=rules.corpus.output.times,
        frequency=lambda w: INPUTS.wait_for(*INPUTS.frequency_for(w.dataset)),
        surprisal=lambda w: PLAN.surprisal(ONE.models or CONFIG.models, [ONE.word_beam], w.dataset),
        code=code_of("jobs.power"),
    output:
        [f"{OUT}/fits/dataset={{dataset}}/{table}.csv" for table in STUDY1_TABLES],
    log:
        f"{OUT}/logs/power/{{dataset}}.log",
    params:
        frequency=lambda w: located(INPUTS.frequency_for(w.dataset)),
        regression=as_json(ONE.regression),
        note=PLAN.note(),
    shell:
        "{JOB} power --dataset {wildcards.dataset} --words {input.words:q} --times {input.times:q}"
        " --frequency {params.frequency:q} --surprisal {input.surprisal:q}"
        " --regression {params.regression:q} --note {params.note:q} --outputs {output:q}"
        " 2>&1 | tee {log:q}"


use rule models as study1_table with:
    input:
        parts=[f"{OUT}/fits/dataset={dataset}/{{table}}.csv" for dataset in ONE.corpora],
        code=code_of("jobs.gather"),
    output:
        reported_table("{table}", "Study 1", caption="study1"),
    log:
        f"{OUT}/logs/tables/{{table}}.log",
    wildcard_constraints:
        table=any_of(STUDY1_TABLES),


rule study1:
    input:
        tables(STUDY1_TABLES),
        figures(name for name, table in FIGURES.items() if table in STUDY1_TABLES),
