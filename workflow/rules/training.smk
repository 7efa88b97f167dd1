rule treebank:
    input:
        data=INPUTS.treebank_files,
        code=code_of("jobs.treebank"),
    output:
        directory(f"{OUT}/treebank"),
    log:
        f"{OUT}/logs/treebank.log",
    params:
        treebank=lambda w: INPUTS.treebank().model_dump_json(),
        pieces=as_json(CONFIG.pieces),
    shell:
        "{JOB} treebank --treebank {params.treebank:q} --pieces {params.pieces:q}"
        " --output {output:q} 2>&1 | tee {log:q}"


# Checkpoints are no output of this rule, or a failed job would lose them.
rule train:
    input:
        corpus=rules.treebank.output,
        code=code_of("jobs.train"),
    output:
        directory(f"{OUT}/models/{{model}}/seed={{seed}}"),
    log:
        f"{OUT}/logs/train/{{model}}/seed={{seed}}.log",
    resources:
        gpu=GPUS,
    params:
        architecture=lambda w: CONFIG.architecture_of(w.model).model_dump_json(),
        training=lambda w: CONFIG.training_of(w.model).model_dump_json(),
        note=PLAN.note(),
    shell:
        "{JOB} train --corpus {input.corpus:q} --architecture {params.architecture:q}"
        " --training {params.training:q} --seed {wildcards.seed} --device {CONFIG.device}"
        " --checkpoints {OUT}/checkpoints/{wildcards.model}/seed={wildcards.seed}"
        " --note {params.note:q} --output {output:q} 2>&1 | tee {log:q}"


rule evaluate:
    input:
        model=rules.train.output,
        corpus=rules.treebank.output,
        code=code_of("jobs.evaluate"),
    output:
        f"{OUT}/evaluation/{{model}}/seed={{seed}}.csv",
    log:
        f"{OUT}/logs/evaluate/{{model}}/seed={{seed}}.log",
    resources:
        gpu=GPUS,
    params:
        beam=as_json(CONFIG.search.beam(10)),
        most=CONFIG.test_sentences,
    shell:
        "{JOB} evaluate --model {input.model:q} --name {wildcards.model} --corpus {input.corpus:q}"
        " --beam {params.beam:q} --most {params.most} --device {CONFIG.device}"
        " --output {output:q} 2>&1 | tee {log:q}"


# The table of sizes and perplexities.
rule models:
    input:
        parts=PLAN.evaluations(),
        code=code_of("jobs.gather"),
    output:
        reported_table("models", "Models"),
    log:
        f"{OUT}/logs/models.log",
    localrule: True
    shell:
        "{JOB} gather --parts {input.parts:q} --output {output:q} 2>&1 | tee {log:q}"
