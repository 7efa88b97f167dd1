rule treebank:
    input:
        data=waits_for(*INPUTS.treebank_paths),
        silver_train=PLAN.silver_trees("train"),
        silver_dev=PLAN.silver_trees("dev"),
    output:
        directory(f"{OUT}/treebank"),
    log:
        f"{OUT}/logs/treebank.log",
    params:
        code=digest_of("jobs.treebank"),
        data=content_of(*INPUTS.treebank_paths),
        treebank=lambda w: INPUTS.treebank().model_dump_json(),
        pieces=as_json(CONFIG.pieces),
    shell:
        "{JOB} treebank --treebank {params.treebank:q} --pieces {params.pieces:q}"
        " --silver_train {input.silver_train:q} --silver_dev {input.silver_dev:q}"
        " --output {output:q} 2>&1 | tee {log:q}"


# Checkpoints are no output of this rule, or a failed job would lose them.
rule train:
    input:
        corpus=rules.treebank.output,
    output:
        directory(f"{OUT}/models/{{model}}/seed={{seed}}"),
    log:
        f"{OUT}/logs/train/{{model}}/seed={{seed}}.log",
    wildcard_constraints:
        model=PLAN.pattern(lambda model: model.is_trained and not model.backbone),
    resources:
        gpu=GPUS,
    params:
        code=digest_of("jobs.train"),
        architecture=lambda w: CONFIG.architecture_of(w.model).model_dump_json(),
        training=lambda w: CONFIG.training_of(w.model).model_dump_json(),
        note=PLAN.note(),
    shell:
        "{JOB} train --corpus {input.corpus:q} --architecture {params.architecture:q}"
        " --training {params.training:q} --seed {wildcards.seed} --device {CONFIG.device}"
        " --checkpoints {OUT}/checkpoints/{wildcards.model}/seed={wildcards.seed}"
        " --note {params.note:q} --output {output:q} 2>&1 | tee {log:q}"


# Seeds share the backbone's output, which is kept beside the checkpoints.
rule train_on_backbone:
    input:
        corpus=rules.treebank.output,
    output:
        directory(f"{OUT}/models/{{model}}/seed={{seed}}"),
    log:
        f"{OUT}/logs/train/{{model}}/seed={{seed}}.log",
    wildcard_constraints:
        model=PLAN.pattern(lambda model: model.backbone),
    resources:
        gpu=GPUS,
    params:
        code=digest_of("jobs.train_on_backbone"),
        backbone=lambda w: CONFIG.models[w.model].backbone.pinned().model_dump_json(),
        architecture=rules.train.params.architecture,
        training=rules.train.params.training,
        note=PLAN.note(),
    shell:
        "{JOB} train_on_backbone --corpus {input.corpus:q} --backbone {params.backbone:q}"
        " --architecture {params.architecture:q} --training {params.training:q}"
        " --seed {wildcards.seed} --device {CONFIG.device} --cache {OUT}/checkpoints/backbones"
        " --checkpoints {OUT}/checkpoints/{wildcards.model}/seed={wildcards.seed}"
        " --note {params.note:q} --output {output:q} 2>&1 | tee {log:q}"


rule evaluate:
    input:
        model=trained_here,
        corpus=lambda w: rules.treebank.output if trained_here(w) else [],
    output:
        f"{OUT}/evaluation/{{model}}/seed={{seed}}.csv",
    log:
        f"{OUT}/logs/evaluate/{{model}}/seed={{seed}}.log",
    resources:
        gpu=GPUS,
    params:
        code=digest_of("jobs.evaluate"),
        data=lambda w: "" if trained_here(w) else INPUTS.content_of(CONFIG.prepared_treebank),
        model=model_folder,
        weights=loaded_content,
        corpus=lambda w, input: input.corpus or located([CONFIG.prepared_treebank]),
        beam=as_json(CONFIG.search.beam(10)),
        most=CONFIG.test_sentences,
    shell:
        "{JOB} evaluate --model {params.model:q} --name {wildcards.model} --seed {wildcards.seed}"
        " --corpus {params.corpus:q}"
        " --beam {params.beam:q} --most {params.most} --device {CONFIG.device}"
        " --output {output:q} 2>&1 | tee {log:q}"


# The table of sizes and perplexities.
rule models:
    input:
        parts=PLAN.evaluations(),
    output:
        reported_table("models", "Models"),
    log:
        f"{OUT}/logs/models.log",
    localrule: True
    params:
        code=digest_of("jobs.gather"),
    shell:
        "{JOB} gather --parts {input.parts:q} --output {output:q} 2>&1 | tee {log:q}"
