# A parser learns from the treebank, and labels raw text shard by shard.

SILVER = CONFIG.silver
SHARDS = SILVER.shards()
ENCODER = Path(SILVER.parser.encoder)


# As for `train`, checkpoints are no output.
rule parser:
    input:
        data=waits_for(*INPUTS.treebank_paths, *INPUTS.if_local(ENCODER)),
    output:
        directory(f"{OUT}/parser"),
    log:
        f"{OUT}/logs/parser.log",
    resources:
        gpu=GPUS,
    params:
        code=digest_of("jobs.parser"),
        data=content_of(*INPUTS.treebank_paths, *INPUTS.if_local(ENCODER)),
        treebank=lambda w: INPUTS.treebank().model_dump_json(),
        settings=as_json(SILVER.parser.model_copy(update={"encoder": located([ENCODER])[0]})),
        note=PLAN.note(),
    shell:
        "{JOB} parser --treebank {params.treebank:q} --settings {params.settings:q}"
        " --device {CONFIG.device} --checkpoints {OUT}/checkpoints/parser --note {params.note:q}"
        " --output {output:q} 2>&1 | tee {log:q}"


rule evaluate_parser:
    input:
        parser=rules.parser.output,
    output:
        reported_table("parser", "Models"),
    log:
        f"{OUT}/logs/evaluate_parser.log",
    params:
        code=digest_of("jobs.evaluate_parser"),
        treebank=rules.parser.params.treebank,
        note=PLAN.note(),
    shell:
        "{JOB} evaluate_parser --parser {input.parser:q} --treebank {params.treebank:q}"
        " --device cpu --note {params.note:q} --output {output:q} 2>&1 | tee {log:q}"


# It knows neither the budget nor the parser, so changing those leaves its shards alone.
rule silver_text:
    input:
        data=waits_for(*INPUTS.treebank_paths, *SILVER.text, *SILVER.unseen),
    output:
        directory(f"{OUT}/silver/text"),
    log:
        f"{OUT}/logs/silver_text.log",
    params:
        code=digest_of("jobs.silver_text"),
        data=content_of(*INPUTS.treebank_paths, *SILVER.text, *SILVER.unseen),
        text=lambda w: INPUTS.files_in(*SILVER.text),
        unseen=lambda w: INPUTS.files_in(*SILVER.unseen),
        settings=lambda w: SILVER.model_dump_json(exclude={"tokens", "parser", "text", "unseen"}),
        treebank=rules.parser.params.treebank,
    shell:
        "{JOB} silver_text --text {params.text:q} --unseen {params.unseen:q}"
        " --settings {params.settings:q} --treebank {params.treebank:q} --output {output:q}"
        " 2>&1 | tee {log:q}"


rule annotate:
    input:
        parser=rules.parser.output,
        text=rules.silver_text.output,
    output:
        f"{OUT}/silver/trees/{{shard}}.mrg",
    log:
        f"{OUT}/logs/annotate/{{shard}}.log",
    resources:
        gpu=GPUS,
    params:
        code=digest_of("jobs.annotate"),
        tokens=lambda w: SHARDS.get(w.shard) or 0,
    shell:
        "{JOB} annotate --parser {input.parser:q} --text {input.text:q} --shard {wildcards.shard}"
        " --tokens {params.tokens} --device {CONFIG.device} --output {output:q} 2>&1 | tee {log:q}"


rule silver_counts:
    input:
        text=rules.silver_text.output,
    output:
        reported_table("silver", "Models"),
    log:
        f"{OUT}/logs/silver_counts.log",
    localrule: True
    params:
        code=digest_of("jobs.silver_counts"),
        shards=lambda w: json.dumps(SHARDS),
        note=PLAN.note(),
    shell:
        "{JOB} silver_counts --text {input.text:q} --shards {params.shards:q}"
        " --note {params.note:q} --output {output:q} 2>&1 | tee {log:q}"
