# Factorial experiments, such as SyntaxGym's, scored by every model.

SUITES = CONFIG.suites


rule suites:
    input:
        data=waits_for(*SUITES.paths),
    output:
        f"{OUT}/datasets/suites/words.parquet",
    log:
        f"{OUT}/logs/suites.log",
    localrule: True
    params:
        code=digest_of("jobs.suites"),
        data=content_of(*SUITES.paths),
        sources=located(SUITES.paths),
        layout=lambda w: SUITES.layout.model_dump_json(exclude={"contrasts", "predictions"}),
        note=PLAN.note(),
    shell:
        "{JOB} suites --sources {params.sources:q} --layout {params.layout:q}"
        " --note {params.note:q} --output {output:q} 2>&1 | tee {log:q}"


rule suite_tables:
    input:
        words=rules.suites.output,
        surprisal=PLAN.surprisal(PLAN.suite_models, SUITES.word_beams, "suites"),
    output:
        [reported_table(name, "Suites", caption="suites") for name in SUITE_TABLES],
    log:
        f"{OUT}/logs/suite_tables.log",
    params:
        code=digest_of("jobs.suite_tables"),
        sources=located(SUITES.paths),
        layout=as_json(SUITES.layout),
        note=PLAN.note(),
    shell:
        "{JOB} suite_tables --sources {params.sources:q} --layout {params.layout:q}"
        " --surprisal {input.surprisal:q} --note {params.note:q} --outputs {output:q}"
        " 2>&1 | tee {log:q}"
