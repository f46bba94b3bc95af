# The first stage of each kind is the pattern for the one-line stages after it. See docs/pipeline.md.
# A stage lists the modules that decide its result, and tests/test_pipeline.py keeps those lists exact.
stages:
  # Benchmarks.
  load_fb15k237: &load_benchmark
    vars: [{graph: fb15k237}]
    cmd: sh stages/run stages/load.py ${graph}
    deps: [
      stages/load.py, stages/stage.py, src/pathe/config.py, src/pathe/graph/benchmarks.py, src/pathe/graph/cells.py,
      src/pathe/graph/columns.py, src/pathe/graph/dataset.py, src/pathe/graph/delimited.py, src/pathe/graph/folders.py,
      src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/loading.py, src/pathe/graph/mirrors.py,
      src/pathe/graph/numbering.py, src/pathe/graph/rdf.py, src/pathe/graph/reading.py, src/pathe/graph/relabel.py,
      src/pathe/graph/source.py, src/pathe/graph/splitting.py, src/pathe/graph/storage.py, src/pathe/graph/writing.py,
    ]
    outs: [{"data/graphs/${graph}": {cache: false}}]
  load_wn18rr: {<<: *load_benchmark, vars: [{graph: wn18rr}]}
  load_codex_m: {<<: *load_benchmark, vars: [{graph: codex_m}]}
  load_codex_s: {<<: *load_benchmark, vars: [{graph: codex_s}]}
  load_umls: {<<: *load_benchmark, vars: [{graph: umls}]}
  load_kinships: {<<: *load_benchmark, vars: [{graph: kinships}]}
  load_fb15k237_v1: {<<: *load_benchmark, vars: [{graph: fb15k237_v1}]}
  load_fb15k237_v2: {<<: *load_benchmark, vars: [{graph: fb15k237_v2}]}
  load_fb15k237_v3: {<<: *load_benchmark, vars: [{graph: fb15k237_v3}]}
  load_fb15k237_v4: {<<: *load_benchmark, vars: [{graph: fb15k237_v4}]}
  load_wn18rr_v1: {<<: *load_benchmark, vars: [{graph: wn18rr_v1}]}
  load_wn18rr_v2: {<<: *load_benchmark, vars: [{graph: wn18rr_v2}]}
  load_wn18rr_v3: {<<: *load_benchmark, vars: [{graph: wn18rr_v3}]}
  load_wn18rr_v4: {<<: *load_benchmark, vars: [{graph: wn18rr_v4}]}

  # A graph from a file or a folder.
  load_people: &load_file
    <<: *load_benchmark
    vars: [{graph: people, file: examples/people.csv}]
    cmd: sh stages/run stages/load.py ${graph} --file "${file}"
    deps: [
      "${file}",
      stages/load.py, stages/stage.py, src/pathe/config.py, src/pathe/graph/benchmarks.py, src/pathe/graph/cells.py,
      src/pathe/graph/columns.py, src/pathe/graph/dataset.py, src/pathe/graph/delimited.py, src/pathe/graph/folders.py,
      src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/loading.py, src/pathe/graph/mirrors.py,
      src/pathe/graph/numbering.py, src/pathe/graph/rdf.py, src/pathe/graph/reading.py, src/pathe/graph/relabel.py,
      src/pathe/graph/source.py, src/pathe/graph/splitting.py, src/pathe/graph/storage.py, src/pathe/graph/writing.py,
    ]
    params: ["graphs.${graph}"]

  # PathE.
  context_umls: &context
    vars: [{graph: umls}]
    cmd: sh stages/run stages/context.py ${graph}
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet",
      stages/context.py, stages/stage.py, src/pathe/graph/context.py, src/pathe/graph/dataset.py,
      src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py,
      src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/stamped.py, src/pathe/graph/storage.py,
    ]
    outs: [{"data/context/${graph}.parquet": {cache: false}}]
  walks_umls: &walks
    vars: [{run: umls, graph: umls}]
    cmd: sh stages/run stages/walks.py ${run} ${graph}
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet",
      stages/stage.py, stages/walks.py, src/pathe/config.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py,
      src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py,
      src/pathe/graph/source.py, src/pathe/graph/stamped.py, src/pathe/graph/storage.py, src/pathe/graph/walks.py,
      src/pathe/kernels/pathe/chance.py, src/pathe/kernels/pathe/mining.py, src/pathe/kernels/threads.py,
      src/pathe/models/pathe/config.py,
    ]
    params:
      - runs.${run}.model.walks_per_entity
      - runs.${run}.model.walk_steps
      - runs.${run}.model.shortest_walk
      - runs.${run}.model.walk_seed
    outs: [{"data/walks/${run}.parquet": {cache: false}}]
  train_umls: &train_pathe
    vars: [{run: umls, graph: umls}]
    cmd: sh stages/run stages/train.py ${run} ${graph} pathe
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet", "data/context/${graph}.parquet",
      "data/walks/${run}.parquet",
      stages/stage.py, stages/stored.py, stages/train.py, src/pathe/config.py, src/pathe/evaluation/ranking.py,
      src/pathe/graph/context.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
      src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
      src/pathe/graph/stamped.py, src/pathe/graph/storage.py, src/pathe/graph/walks.py, src/pathe/kernels/bags.py,
      src/pathe/kernels/pathe, src/pathe/kernels/ranks.py, src/pathe/kernels/threads.py, src/pathe/kernels/vectors.py,
      src/pathe/models/checkpoint.py, src/pathe/models/pathe, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py, src/pathe/training/loop.py, src/pathe/training/muon.py,
      src/pathe/training/settings.py, src/pathe/training/trainer.py, src/pathe/training/validation.py,
    ]
    params: ["runs.${run}"]
    outs: ["models/${run}"]
    plots: [{"plots/curves/${run}.json": {cache: false, x: step, y: mrr}}]
  eval_umls: &eval_pathe
    vars: [{run: umls, graph: umls}]
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} pathe
    deps: [
      "data/graphs/${graph}", "models/${run}", "data/context/${graph}.parquet", "data/walks/${run}.parquet",
      stages/evaluate.py, stages/stage.py, stages/stored.py, src/pathe/config.py, src/pathe/evaluation/evaluator.py,
      src/pathe/evaluation/leaks.py, src/pathe/evaluation/ranking.py, src/pathe/graph/context.py,
      src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py,
      src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/stamped.py,
      src/pathe/graph/storage.py, src/pathe/graph/walks.py, src/pathe/kernels/bags.py, src/pathe/kernels/pathe,
      src/pathe/kernels/ranks.py, src/pathe/kernels/threads.py, src/pathe/kernels/vectors.py,
      src/pathe/models/checkpoint.py, src/pathe/models/pathe, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py,
    ]
    outs: [{"metrics/ranks/${run}.parquet": {cache: false}}]
    metrics: [{"metrics/${run}.json": {cache: false}}]

  # PathE as in the article. Its settings are the top-level blocks of params.yaml.
  context_fb15k237: {<<: *context, vars: [{graph: fb15k237}]}
  walks_fb15k237:
    <<: *walks
    vars: [{run: fb15k237, graph: fb15k237}]
    params: [model.walks_per_entity, model.walk_steps, model.shortest_walk, model.walk_seed]
  train_fb15k237: {<<: *train_pathe, vars: [{run: fb15k237, graph: fb15k237}], params: [model, train]}
  eval_fb15k237: {<<: *eval_pathe, vars: [{run: fb15k237, graph: fb15k237}]}

  # The popularity baseline.
  train_popularity_fb15k237: &train_popularity
    vars: [{run: popularity_fb15k237, graph: fb15k237}]
    cmd: sh stages/run stages/train.py ${run} ${graph} popularity
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet",
      stages/stage.py, stages/train.py, src/pathe/config.py, src/pathe/evaluation/ranking.py,
      src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py,
      src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/storage.py,
      src/pathe/kernels/ranks.py, src/pathe/kernels/threads.py, src/pathe/models/checkpoint.py,
      src/pathe/models/popularity.py, src/pathe/models/protocol.py, src/pathe/models/sketch.py,
      src/pathe/training/loop.py, src/pathe/training/muon.py, src/pathe/training/settings.py,
      src/pathe/training/trainer.py, src/pathe/training/validation.py,
    ]
    outs: ["models/${run}"]
  eval_popularity_fb15k237: &eval_popularity
    vars: [{run: popularity_fb15k237, graph: fb15k237}]
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} popularity
    deps: [
      "data/graphs/${graph}", "models/${run}",
      stages/evaluate.py, stages/stage.py, src/pathe/config.py, src/pathe/evaluation/evaluator.py,
      src/pathe/evaluation/leaks.py, src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py,
      src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py,
      src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/storage.py, src/pathe/kernels/ranks.py,
      src/pathe/kernels/threads.py, src/pathe/models/checkpoint.py, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py,
    ]
    outs: [{"metrics/ranks/${run}.parquet": {cache: false}}]
    metrics: [{"metrics/${run}.json": {cache: false}}]
  train_popularity_wn18rr: {<<: *train_popularity, vars: [{run: popularity_wn18rr, graph: wn18rr}]}
  eval_popularity_wn18rr: {<<: *eval_popularity, vars: [{run: popularity_wn18rr, graph: wn18rr}]}
  train_popularity_codex_m: {<<: *train_popularity, vars: [{run: popularity_codex_m, graph: codex_m}]}
  eval_popularity_codex_m: {<<: *eval_popularity, vars: [{run: popularity_codex_m, graph: codex_m}]}
  train_popularity_codex_s: {<<: *train_popularity, vars: [{run: popularity_codex_s, graph: codex_s}]}
  eval_popularity_codex_s: {<<: *eval_popularity, vars: [{run: popularity_codex_s, graph: codex_s}]}
  train_popularity_umls: {<<: *train_popularity, vars: [{run: popularity_umls, graph: umls}]}
  eval_popularity_umls: {<<: *eval_popularity, vars: [{run: popularity_umls, graph: umls}]}
  train_popularity_kinships: {<<: *train_popularity, vars: [{run: popularity_kinships, graph: kinships}]}
  eval_popularity_kinships: {<<: *eval_popularity, vars: [{run: popularity_kinships, graph: kinships}]}

  # The bridge model.
  train_bridge_fb15k237: &train_bridge
    vars: [{run: bridge_fb15k237, graph: fb15k237}]
    cmd: sh stages/run stages/train.py ${run} ${graph} bridge
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet",
      stages/stage.py, stages/train.py, src/pathe/config.py, src/pathe/evaluation/ranking.py,
      src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py,
      src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/storage.py,
      src/pathe/kernels/bags.py, src/pathe/kernels/bridge, src/pathe/kernels/ranks.py, src/pathe/kernels/threads.py,
      src/pathe/kernels/vectors.py, src/pathe/models/bridge, src/pathe/models/checkpoint.py,
      src/pathe/models/popularity.py, src/pathe/models/protocol.py, src/pathe/models/sketch.py,
      src/pathe/training/loop.py, src/pathe/training/muon.py, src/pathe/training/settings.py,
      src/pathe/training/trainer.py, src/pathe/training/validation.py,
    ]
    params: ["runs.${run}"]
    outs: ["models/${run}"]
    plots: [{"plots/curves/${run}.json": {cache: false, x: step, y: mrr}}]
  eval_bridge_fb15k237: &eval_bridge
    vars: [{run: bridge_fb15k237, graph: fb15k237}]
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} bridge
    deps: [
      "data/graphs/${graph}", "models/${run}",
      stages/evaluate.py, stages/stage.py, src/pathe/config.py, src/pathe/evaluation/evaluator.py,
      src/pathe/evaluation/leaks.py, src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py,
      src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py,
      src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/storage.py, src/pathe/kernels/bags.py,
      src/pathe/kernels/bridge, src/pathe/kernels/ranks.py, src/pathe/kernels/threads.py, src/pathe/kernels/vectors.py,
      src/pathe/models/bridge, src/pathe/models/checkpoint.py, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py,
    ]
    outs: [{"metrics/ranks/${run}.parquet": {cache: false}}]
    metrics: [{"metrics/${run}.json": {cache: false}}]
  train_bridge_wn18rr: {<<: *train_bridge, vars: [{run: bridge_wn18rr, graph: wn18rr}]}
  eval_bridge_wn18rr: {<<: *eval_bridge, vars: [{run: bridge_wn18rr, graph: wn18rr}]}
  train_bridge_codex_m: {<<: *train_bridge, vars: [{run: bridge_codex_m, graph: codex_m}]}
  eval_bridge_codex_m: {<<: *eval_bridge, vars: [{run: bridge_codex_m, graph: codex_m}]}
  train_bridge_codex_s: {<<: *train_bridge, vars: [{run: bridge_codex_s, graph: codex_s}]}
  eval_bridge_codex_s: {<<: *eval_bridge, vars: [{run: bridge_codex_s, graph: codex_s}]}
  train_bridge_umls: {<<: *train_bridge, vars: [{run: bridge_umls, graph: umls}]}
  eval_bridge_umls: {<<: *eval_bridge, vars: [{run: bridge_umls, graph: umls}]}
  train_bridge_kinships: {<<: *train_bridge, vars: [{run: bridge_kinships, graph: kinships}]}
  eval_bridge_kinships: {<<: *eval_bridge, vars: [{run: bridge_kinships, graph: kinships}]}
  train_bridge_fb15k237_v1: {<<: *train_bridge, vars: [{run: bridge_fb15k237_v1, graph: fb15k237_v1}]}
  eval_bridge_fb15k237_v1: {<<: *eval_bridge, vars: [{run: bridge_fb15k237_v1, graph: fb15k237_v1}]}
  train_bridge_fb15k237_v2: {<<: *train_bridge, vars: [{run: bridge_fb15k237_v2, graph: fb15k237_v2}]}
  eval_bridge_fb15k237_v2: {<<: *eval_bridge, vars: [{run: bridge_fb15k237_v2, graph: fb15k237_v2}]}
  train_bridge_fb15k237_v3: {<<: *train_bridge, vars: [{run: bridge_fb15k237_v3, graph: fb15k237_v3}]}
  eval_bridge_fb15k237_v3: {<<: *eval_bridge, vars: [{run: bridge_fb15k237_v3, graph: fb15k237_v3}]}
  train_bridge_fb15k237_v4: {<<: *train_bridge, vars: [{run: bridge_fb15k237_v4, graph: fb15k237_v4}]}
  eval_bridge_fb15k237_v4: {<<: *eval_bridge, vars: [{run: bridge_fb15k237_v4, graph: fb15k237_v4}]}
  train_bridge_wn18rr_v1: {<<: *train_bridge, vars: [{run: bridge_wn18rr_v1, graph: wn18rr_v1}]}
  eval_bridge_wn18rr_v1: {<<: *eval_bridge, vars: [{run: bridge_wn18rr_v1, graph: wn18rr_v1}]}
  train_bridge_wn18rr_v2: {<<: *train_bridge, vars: [{run: bridge_wn18rr_v2, graph: wn18rr_v2}]}
  eval_bridge_wn18rr_v2: {<<: *eval_bridge, vars: [{run: bridge_wn18rr_v2, graph: wn18rr_v2}]}
  train_bridge_wn18rr_v3: {<<: *train_bridge, vars: [{run: bridge_wn18rr_v3, graph: wn18rr_v3}]}
  eval_bridge_wn18rr_v3: {<<: *eval_bridge, vars: [{run: bridge_wn18rr_v3, graph: wn18rr_v3}]}
  train_bridge_wn18rr_v4: {<<: *train_bridge, vars: [{run: bridge_wn18rr_v4, graph: wn18rr_v4}]}
  eval_bridge_wn18rr_v4: {<<: *eval_bridge, vars: [{run: bridge_wn18rr_v4, graph: wn18rr_v4}]}
