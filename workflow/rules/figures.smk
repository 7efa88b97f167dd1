CATEGORIES = {table: "Study 1" for table in ANALYSIS_TABLES} | {"predictions": "Suites"}
CATEGORIES |= {table: "Study 2" for table in STUDY2_TABLES}


rule draw:
    input:
        table=lambda w: tables([FIGURES[w.figure]]),
    output:
        report(
            f"{OUT}/figures/{{figure}}.png",
            "../report/figure.rst",
            category=lambda w: CATEGORIES[FIGURES[w.figure]],
            labels={"figure": "{figure}"},
        ),
        f"{OUT}/figures/{{figure}}.pdf",
    log:
        f"{OUT}/logs/draw/{{figure}}.log",
    localrule: True
    params:
        code=lambda w: digest_of("jobs.draw", f"figures.{w.figure}"),
    shell:
        "{JOB} draw --figure {wildcards.figure} --table {input.table:q} --outputs {output:q}"
        " 2>&1 | tee {log:q}"


# Redraw all that can be drawn from the tables at hand. Having no inputs, it computes none.
rule figures:
    localrule: True
    shell:
        "{JOB} redraw --results results"


# Parses and regions quote other people's sentences, so they stay behind. The copies are no outputs, or
# Snakemake would take a fresh clone for finished.
rule publish:
    input:
        tables(name for name in PLAN.tables if name not in ("parses", "regions")),
        figures(PLAN.figures),
        rules.provenance.output,
    localrule: True
    shell:
        "{JOB} publish --files {input:q} --results {OUT}"
