# CoDEx-L and YAGO3-10, by the commands and with the params.yaml of the main pipeline. See docs/pipeline.md.
# These stages have not been run on the real graphs. So every output is a plain one that DVC does not cache: a bare
# `dvc pull` fails on any other kind that was never built. `make deps` writes the modules in each `deps`.
stages:
  load:
    foreach: &benchmarks [codex_l, yago3_10]
    do:
      wdir: ../..
      cmd: sh stages/run stages/load.py ${item}
      deps: [
        stages/load.py, stages/stage.py, src/pathe/config.py, src/pathe/graph/benchmarks.py, src/pathe/graph/cells.py,
        src/pathe/graph/columns.py, src/pathe/graph/dataset.py, src/pathe/graph/delimited.py,
        src/pathe/graph/folders.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/loading.py,
        src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/rdf.py, src/pathe/graph/reading.py,
        src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/splitting.py, src/pathe/graph/storage.py,
        src/pathe/graph/writing.py, src/pathe/kernels/grouping.py,
      ]
      outs: [{"data/graphs/${item}": {cache: false}}]

  # PathE.
  context:
    foreach: *benchmarks
    do:
      wdir: ../..
      cmd: sh stages/run stages/context.py ${item}
      deps: [
        "data/graphs/${item}/train.parquet", "data/graphs/${item}/valid.parquet", stages/context.py, stages/stage.py,
        src/pathe/graph/context.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
        src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
        src/pathe/graph/stamped.py, src/pathe/graph/storage.py, src/pathe/kernels/grouping.py,
      ]
      outs: [{"data/context/${item}.parquet": {cache: false}}]
  walks:
    foreach: {  # run: graph
      codex_l: codex_l, yago3_10: yago3_10, codex_l_no_aggregator: codex_l, codex_l_one_path: codex_l,
      codex_l_paths4: codex_l, codex_l_paths16: codex_l, codex_l_no_positions: codex_l,
    }
    do:
      wdir: ../..
      cmd: sh stages/run stages/walks.py ${key} ${item}
      deps: [
        "data/graphs/${item}/train.parquet", "data/graphs/${item}/valid.parquet", stages/stage.py, stages/walks.py,
        src/pathe/config.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
        src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
        src/pathe/graph/stamped.py, src/pathe/graph/storage.py, src/pathe/graph/walks.py, src/pathe/kernels/chance.py,
        src/pathe/kernels/grouping.py, src/pathe/kernels/pathe/mining.py, src/pathe/kernels/threads.py,
        src/pathe/models/pathe/config.py, src/pathe/models/tasks.py,
      ]
      params:
        - runs.${key}.model.walks_per_entity
        - runs.${key}.model.walk_steps
        - runs.${key}.model.shortest_walk
        - runs.${key}.model.walk_seed
      outs: [{"data/walks/${key}.parquet": {cache: false}}]
  train_codex_l: &train_pathe
    vars: [{run: codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/train.py ${run} ${graph} pathe
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet", "data/context/${graph}.parquet",
      "data/walks/${run}.parquet", stages/stage.py, stages/stored.py, stages/train.py, src/pathe/config.py,
      src/pathe/evaluation/ranking.py, src/pathe/graph/context.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py,
      src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py,
      src/pathe/graph/source.py, src/pathe/graph/stamped.py, src/pathe/graph/storage.py, src/pathe/graph/walks.py,
      src/pathe/kernels/bags.py, src/pathe/kernels/chance.py, src/pathe/kernels/dense.py, src/pathe/kernels/digests.py,
      src/pathe/kernels/grouping.py, src/pathe/kernels/pathe, src/pathe/kernels/ranks.py, src/pathe/kernels/segments.py,
      src/pathe/kernels/threads.py, src/pathe/kernels/vectors.py, src/pathe/models/checkpoint.py,
      src/pathe/models/negatives.py, src/pathe/models/pathe, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py, src/pathe/models/tasks.py,
      src/pathe/models/transductive.py, src/pathe/processes.py, src/pathe/training/gradients.py,
      src/pathe/training/loop.py, src/pathe/training/muon.py, src/pathe/training/settings.py,
      src/pathe/training/trainer.py, src/pathe/training/validation.py,
    ]
    params: ["runs.${run}"]
    outs: [{"models/${run}": {cache: false}}, {"plots/curves/${run}.json": {cache: false}}]
  eval_codex_l: &eval_pathe
    vars: [{run: codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} pathe
    deps: [
      "data/graphs/${graph}", "models/${run}", "data/context/${graph}.parquet", "data/walks/${run}.parquet",
      stages/evaluate.py, stages/stage.py, stages/stored.py, src/pathe/config.py, src/pathe/evaluation/breakdown.py,
      src/pathe/evaluation/evaluator.py, src/pathe/evaluation/leaks.py, src/pathe/evaluation/ranking.py,
      src/pathe/graph/context.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
      src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
      src/pathe/graph/stamped.py, src/pathe/graph/storage.py, src/pathe/graph/walks.py, src/pathe/kernels/bags.py,
      src/pathe/kernels/chance.py, src/pathe/kernels/dense.py, src/pathe/kernels/digests.py,
      src/pathe/kernels/grouping.py, src/pathe/kernels/pathe, src/pathe/kernels/ranks.py, src/pathe/kernels/segments.py,
      src/pathe/kernels/threads.py, src/pathe/kernels/vectors.py, src/pathe/models/checkpoint.py,
      src/pathe/models/negatives.py, src/pathe/models/pathe, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py, src/pathe/models/tasks.py,
      src/pathe/models/transductive.py, src/pathe/processes.py,
    ]
    outs: [{"metrics/${run}.json": {cache: false}}, {"metrics/ranks/${run}.parquet": {cache: false}}]
  train_yago3_10: {<<: *train_pathe, vars: [{run: yago3_10, graph: yago3_10}]}
  eval_yago3_10: {<<: *eval_pathe, vars: [{run: yago3_10, graph: yago3_10}]}

  # Its ablations.
  train_codex_l_no_aggregator: {<<: *train_pathe, vars: [{run: codex_l_no_aggregator, graph: codex_l}]}
  eval_codex_l_no_aggregator: {<<: *eval_pathe, vars: [{run: codex_l_no_aggregator, graph: codex_l}]}
  train_codex_l_one_path: {<<: *train_pathe, vars: [{run: codex_l_one_path, graph: codex_l}]}
  eval_codex_l_one_path: {<<: *eval_pathe, vars: [{run: codex_l_one_path, graph: codex_l}]}
  train_codex_l_paths4: {<<: *train_pathe, vars: [{run: codex_l_paths4, graph: codex_l}]}
  eval_codex_l_paths4: {<<: *eval_pathe, vars: [{run: codex_l_paths4, graph: codex_l}]}
  train_codex_l_paths16: {<<: *train_pathe, vars: [{run: codex_l_paths16, graph: codex_l}]}
  eval_codex_l_paths16: {<<: *eval_pathe, vars: [{run: codex_l_paths16, graph: codex_l}]}
  train_codex_l_no_positions: {<<: *train_pathe, vars: [{run: codex_l_no_positions, graph: codex_l}]}
  eval_codex_l_no_positions: {<<: *eval_pathe, vars: [{run: codex_l_no_positions, graph: codex_l}]}

  # The popularity baseline.
  train_popularity_codex_l: &train_popularity
    vars: [{run: popularity_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/train.py ${run} ${graph} popularity
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet", stages/stage.py, stages/train.py,
      src/pathe/config.py, src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py,
      src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py,
      src/pathe/graph/source.py, src/pathe/graph/storage.py, src/pathe/kernels/grouping.py, src/pathe/kernels/ranks.py,
      src/pathe/kernels/threads.py, src/pathe/models/checkpoint.py, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py, src/pathe/models/tasks.py,
      src/pathe/models/transductive.py, src/pathe/processes.py, src/pathe/training/gradients.py,
      src/pathe/training/loop.py, src/pathe/training/muon.py, src/pathe/training/settings.py,
      src/pathe/training/trainer.py, src/pathe/training/validation.py,
    ]
    outs: [{"models/${run}": {cache: false}}]
  eval_popularity_codex_l: &eval_popularity
    vars: [{run: popularity_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} popularity
    deps: [
      "data/graphs/${graph}", "models/${run}", stages/evaluate.py, stages/stage.py, src/pathe/config.py,
      src/pathe/evaluation/breakdown.py, src/pathe/evaluation/evaluator.py, src/pathe/evaluation/leaks.py,
      src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
      src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
      src/pathe/graph/storage.py, src/pathe/kernels/grouping.py, src/pathe/kernels/ranks.py,
      src/pathe/kernels/threads.py, src/pathe/models/checkpoint.py, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py, src/pathe/models/tasks.py,
      src/pathe/models/transductive.py, src/pathe/processes.py,
    ]
    outs: [{"metrics/${run}.json": {cache: false}}, {"metrics/ranks/${run}.parquet": {cache: false}}]
  train_popularity_yago3_10: {<<: *train_popularity, vars: [{run: popularity_yago3_10, graph: yago3_10}]}
  eval_popularity_yago3_10: {<<: *eval_popularity, vars: [{run: popularity_yago3_10, graph: yago3_10}]}

  # The bridge model.
  train_bridge_codex_l: &train_bridge
    vars: [{run: bridge_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/train.py ${run} ${graph} bridge
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet", stages/stage.py, stages/train.py,
      src/pathe/config.py, src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py,
      src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py,
      src/pathe/graph/source.py, src/pathe/graph/storage.py, src/pathe/kernels/bags.py, src/pathe/kernels/bridge,
      src/pathe/kernels/chance.py, src/pathe/kernels/digests.py, src/pathe/kernels/grouping.py,
      src/pathe/kernels/ranks.py, src/pathe/kernels/segments.py, src/pathe/kernels/threads.py,
      src/pathe/kernels/vectors.py, src/pathe/models/bridge, src/pathe/models/checkpoint.py,
      src/pathe/models/popularity.py, src/pathe/models/protocol.py, src/pathe/models/sketch.py,
      src/pathe/models/tasks.py, src/pathe/models/transductive.py, src/pathe/processes.py,
      src/pathe/training/gradients.py, src/pathe/training/loop.py, src/pathe/training/muon.py,
      src/pathe/training/settings.py, src/pathe/training/trainer.py, src/pathe/training/validation.py,
    ]
    params: ["runs.${run}"]
    outs: [{"models/${run}": {cache: false}}, {"plots/curves/${run}.json": {cache: false}}]
  eval_bridge_codex_l: &eval_bridge
    vars: [{run: bridge_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} bridge
    deps: [
      "data/graphs/${graph}", "models/${run}", stages/evaluate.py, stages/stage.py, src/pathe/config.py,
      src/pathe/evaluation/breakdown.py, src/pathe/evaluation/evaluator.py, src/pathe/evaluation/leaks.py,
      src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
      src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
      src/pathe/graph/storage.py, src/pathe/kernels/bags.py, src/pathe/kernels/bridge, src/pathe/kernels/chance.py,
      src/pathe/kernels/digests.py, src/pathe/kernels/grouping.py, src/pathe/kernels/ranks.py,
      src/pathe/kernels/segments.py, src/pathe/kernels/threads.py, src/pathe/kernels/vectors.py,
      src/pathe/models/bridge, src/pathe/models/checkpoint.py, src/pathe/models/popularity.py,
      src/pathe/models/protocol.py, src/pathe/models/sketch.py, src/pathe/models/tasks.py,
      src/pathe/models/transductive.py, src/pathe/processes.py,
    ]
    outs: [{"metrics/${run}.json": {cache: false}}, {"metrics/ranks/${run}.parquet": {cache: false}}]
  train_bridge_yago3_10: {<<: *train_bridge, vars: [{run: bridge_yago3_10, graph: yago3_10}]}
  eval_bridge_yago3_10: {<<: *eval_bridge, vars: [{run: bridge_yago3_10, graph: yago3_10}]}

  # ComplEx.
  eval_complex_codex_l: &complex
    vars: [{run: complex_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/train_and_rank.py ${run} ${graph} complex
    deps: [
      "data/graphs/${graph}", stages/evaluate.py, stages/stage.py, stages/train.py, stages/train_and_rank.py,
      src/pathe/config.py, src/pathe/evaluation/breakdown.py, src/pathe/evaluation/evaluator.py,
      src/pathe/evaluation/leaks.py, src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py,
      src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py,
      src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/storage.py, src/pathe/kernels/dense.py,
      src/pathe/kernels/grouping.py, src/pathe/kernels/ranks.py, src/pathe/kernels/segments.py,
      src/pathe/kernels/threads.py, src/pathe/models/checkpoint.py, src/pathe/models/complex.py,
      src/pathe/models/negatives.py, src/pathe/models/popularity.py, src/pathe/models/protocol.py,
      src/pathe/models/sketch.py, src/pathe/models/tasks.py, src/pathe/models/transductive.py, src/pathe/processes.py,
      src/pathe/training/gradients.py, src/pathe/training/loop.py, src/pathe/training/muon.py,
      src/pathe/training/settings.py, src/pathe/training/trainer.py, src/pathe/training/validation.py,
    ]
    params: ["runs.${run}"]
    outs:
      - {"metrics/${run}.json": {cache: false}}
      - {"metrics/ranks/${run}.parquet": {cache: false}}
      - {"plots/curves/${run}.json": {cache: false}}
  eval_complex_yago3_10: {<<: *complex, vars: [{run: complex_yago3_10, graph: yago3_10}]}

  # What tables and figures read.
  structure:
    foreach: *benchmarks
    do:
      wdir: ../..
      cmd: sh stages/run stages/structure.py ${item}
      deps: [
        "data/graphs/${item}", stages/stage.py, stages/structure.py, src/pathe/analysis/ceiling.py,
        src/pathe/analysis/structure, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
        src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
        src/pathe/graph/storage.py, src/pathe/kernels/chance.py, src/pathe/kernels/grouping.py,
        src/pathe/kernels/structure.py, src/pathe/kernels/threads.py,
      ]
      outs:
        - {"metrics/structure/${item}.json": {cache: false}}
        - {"metrics/structure/${item}_relations.csv": {cache: false}}
  queries_codex_l: &queries
    vars: [{graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/queries.py ${graph} pathe bridge complex popularity
    deps: [
      "data/graphs/${graph}", "metrics/ranks/${graph}.parquet", "metrics/ranks/bridge_${graph}.parquet",
      "metrics/ranks/complex_${graph}.parquet", "metrics/ranks/popularity_${graph}.parquet", stages/queries.py,
      stages/stage.py, src/pathe/analysis/ceiling.py, src/pathe/analysis/covariates.py, src/pathe/analysis/pooling.py,
      src/pathe/analysis/queries.py, src/pathe/config.py, src/pathe/evaluation/breakdown.py,
      src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
      src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
      src/pathe/graph/storage.py, src/pathe/kernels/grouping.py, src/pathe/kernels/ranks.py,
      src/pathe/kernels/threads.py, src/pathe/models/protocol.py, src/pathe/processes.py, src/pathe/report/results.py,
      src/pathe/report/table.py,
    ]
    outs: [{"metrics/queries/${graph}.json": {cache: false}}]
  queries_yago3_10: {<<: *queries, vars: [{graph: yago3_10}]}
  describe:
    foreach: *benchmarks
    do:
      wdir: ../..
      cmd: sh stages/run stages/describe.py ${item}
      deps: [
        "models/${item}", stages/describe.py, stages/stage.py, src/pathe/analysis/weights.py,
      ]
      outs: [{"metrics/models/${item}.json": {cache: false}}]
