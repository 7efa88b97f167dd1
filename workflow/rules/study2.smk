# Timkey & Linzen: garden-path effects across beam widths.

TWO = CONFIG.study2
SWEPT = [*TWO.swept, *TWO.references]
WIDEST = [max(TWO.word_beams)]
EFFECT_TABLES = ["gpe", "gpe_items", "gpe_differences"]


def sources_of(table):
    """Readers have no beam."""
    return ["bits", "ms"] + ["human"] * (table != "gpe_differences")


def effects(source):
    own = [table for table in EFFECT_TABLES if source in sources_of(table)]
    return [f"{OUT}/fits/{source}/{table}.csv" for table in own]


rule items:
    input:
        data=waits_for(TWO.items),
    output:
        words=f"{OUT}/datasets/{ITEMS}/words.parquet",
        pairs=f"{OUT}/datasets/{ITEMS}/items.parquet",
    log:
        f"{OUT}/logs/items.log",
    localrule: True
    params:
        code=digest_of("jobs.items"),
        data=content_of(TWO.items),
        source=located([TWO.items]),
        note=PLAN.note(),
    shell:
        "{JOB} items --source {params.source:q} --note {params.note:q} --words {output.words:q}"
        " --items {output.pairs:q} 2>&1 | tee {log:q}"


rule effects_in_bits:
    input:
        pairs=rules.items.output.pairs,
        free=PLAN.surprisal(SWEPT, TWO.word_beams, ITEMS),
        forced=PLAN.surprisal(TWO.swept, WIDEST, FORCED),
    output:
        effects("bits"),
    log:
        f"{OUT}/logs/effects_in_bits.log",
    params:
        code=digest_of("jobs.effects_in_bits"),
        note=PLAN.note(),
    shell:
        "{JOB} effects_in_bits --items {input.pairs:q} --free {input.free:q}"
        " --forced {input.forced:q} --note {params.note:q} --outputs {output:q} 2>&1 | tee {log:q}"


# One job, so that the fits share their rows and baseline, and each starts from the last.
rule effects_in_ms:
    input:
        words=f"{OUT}/datasets/{TWO.fillers}/words.parquet",
        times=f"{OUT}/datasets/{TWO.fillers}/times.parquet",
        pairs=rules.items.output.pairs,
        item_words=rules.items.output.words,
        frequency=waits_for(*INPUTS.filler_frequency),
        fillers=PLAN.surprisal(SWEPT, TWO.word_beams, TWO.fillers),
        free=rules.effects_in_bits.input.free,
        forced=rules.effects_in_bits.input.forced,
    output:
        effects("ms"),
        reported_table("filler_fit", "Study 2"),
    log:
        f"{OUT}/logs/effects_in_ms.log",
    params:
        code=digest_of("jobs.effects_in_ms"),
        data=content_of(*INPUTS.filler_frequency),
        frequency=located(INPUTS.filler_frequency),
        frequency_columns=as_json(CONFIG.frequency_columns),
        regression=as_json(TWO.regression),
        note=PLAN.note(TWO.fillers),
    shell:
        "{JOB} effects_in_ms --words {input.words:q} --times {input.times:q}"
        " --items {input.pairs:q} --item_words {input.item_words:q}"
        " --frequency {params.frequency:q} --fillers {input.fillers:q} --free {input.free:q}"
        " --frequency_columns {params.frequency_columns:q}"
        " --forced {input.forced:q} --regression {params.regression:q} --note {params.note:q}"
        " --outputs {output:q} 2>&1 | tee {log:q}"


rule human_effects:
    input:
        data=waits_for(*INPUTS.human_times),
    output:
        effects("human"),
    log:
        f"{OUT}/logs/human_effects.log",
    params:
        code=digest_of("jobs.human_effects"),
        data=content_of(*INPUTS.human_times),
        times=located(INPUTS.human_times),
        published=lambda w: json.dumps(TWO.human_effects),
        note=PLAN.note(),
    shell:
        "{JOB} human_effects --times {params.times:q} --published {params.published:q}"
        " --note {params.note:q} --outputs {output:q} 2>&1 | tee {log:q}"


use rule models as study2_table with:
    input:
        parts=lambda w: [f"{OUT}/fits/{source}/{w.table}.csv" for source in sources_of(w.table)],
    output:
        reported_table("{table}", "Study 2", caption="study2"),
    log:
        f"{OUT}/logs/tables/{{table}}.log",
    wildcard_constraints:
        table=any_of(EFFECT_TABLES),


rule parses:
    input:
        free=PLAN.surprisal(TWO.swept, WIDEST, ITEMS),
        forced=rules.effects_in_bits.input.forced,
    output:
        reported_table("parses", "Study 2"),
    log:
        f"{OUT}/logs/parses.log",
    localrule: True
    params:
        code=digest_of("jobs.parses"),
    shell:
        "{JOB} parses --surprisal {input.free:q} {input.forced:q} --output {output:q}"
        " 2>&1 | tee {log:q}"


rule study2:
    input:
        tables(STUDY2_TABLES),
        figures(name for name, table in FIGURES.items() if table in STUDY2_TABLES),
