rule simulate_trees:
    output:
        expand(f"{OUT}/simulated/{{split}}.mrg", split=["train", "dev", "test"]),
    log:
        f"{OUT}/logs/simulate_trees.log",
    localrule: True
    params:
        code=digest_of("jobs.simulate_trees"),
        settings=as_json(CONFIG.simulation.trees),
    shell:
        "{JOB} simulate_trees --settings {params.settings:q} --outputs {output:q}"
        " 2>&1 | tee {log:q}"


rule simulate_text:
    output:
        text=f"{OUT}/simulated/text.txt",
        encoder=directory(f"{OUT}/simulated/encoder"),
    log:
        f"{OUT}/logs/simulate_text.log",
    localrule: True
    params:
        code=digest_of("jobs.simulate_text"),
        settings=as_json(CONFIG.simulation.trees),
    shell:
        "{JOB} simulate_text --settings {params.settings:q} --text {output.text:q}"
        " --encoder {output.encoder:q} 2>&1 | tee {log:q}"


rule simulate_readers:
    output:
        expand(
            f"{OUT}/simulated/{{name}}.csv",
            name=["gaze", "fillers", "items", "item_times", "frequency"],
        ),
    log:
        f"{OUT}/logs/simulate_readers.log",
    localrule: True
    params:
        code=digest_of("jobs.simulate_readers"),
        settings=as_json(CONFIG.simulation.readers),
    shell:
        "{JOB} simulate_readers --settings {params.settings:q} --outputs {output:q}"
        " 2>&1 | tee {log:q}"


def dataset_files(dataset, *names):
    return [f"{OUT}/datasets/{dataset}/{name}.parquet" for name in names if dataset]


PLANTED_FILLERS = PLAN.planted_corpus("fillers.csv")


rule recovery:
    input:
        gaze=dataset_files(PLAN.planted_corpus("gaze.csv"), "words", "times"),
        fillers=dataset_files(PLANTED_FILLERS, "words", "times"),
        pairs=dataset_files(PLANTED_FILLERS and CONFIG.study2.dataset, "items", "words"),
        frequency=f"{OUT}/simulated/frequency.csv",
        ppp=tables(["ppp"]),
    output:
        reported_table("recovery", "Checks"),
    log:
        f"{OUT}/logs/recovery.log",
    params:
        code=digest_of("jobs.recovery"),
        planted=as_json(CONFIG.simulation.readers),
    shell:
        "{JOB} recovery --gaze {input.gaze:q} --fillers {input.fillers:q} --items {input.pairs:q}"
        " --frequency {input.frequency:q} --ppp {input.ppp:q} --planted {params.planted:q}"
        " --output {output:q} 2>&1 | tee {log:q}"
