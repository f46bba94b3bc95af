# CoDEx-L and YAGO3-10, by the commands and with the params.yaml of the main pipeline. See docs/pipeline.md.
# These stages have not been run on the real graphs. So every output is a plain one that DVC does not cache: a bare
# `dvc pull` fails on any other kind that was never built.
stages:
  load:
    foreach: &benchmarks [codex_l, yago3_10]
    do:
      wdir: ../..
      cmd: sh stages/run stages/load.py ${item}
      deps: [stages/fingerprints/loading.json]
      outs: [{"data/graphs/${item}": {cache: false}}]

  # PathE.
  context:
    foreach: *benchmarks
    do:
      wdir: ../..
      cmd: sh stages/run stages/context.py ${item}
      deps: ["data/graphs/${item}/train.parquet", "data/graphs/${item}/valid.parquet", stages/fingerprints/context.json]
      outs: [{"data/context/${item}.parquet": {cache: false}}]
  walks:
    foreach: {  # run: graph
      codex_l: codex_l, yago3_10: yago3_10, codex_l_no_aggregator: codex_l, codex_l_one_path: codex_l,
      codex_l_paths4: codex_l, codex_l_paths16: codex_l, codex_l_no_positions: codex_l,
    }
    do:
      wdir: ../..
      cmd: sh stages/run stages/walks.py ${key} ${item}
      deps: ["data/graphs/${item}/train.parquet", "data/graphs/${item}/valid.parquet", stages/fingerprints/walks.json]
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
      "data/walks/${run}.parquet", stages/fingerprints/pathe_training.json,
    ]
    params: ["runs.${run}"]
    outs: [{"models/${run}": {cache: false}}, {"plots/curves/${run}.json": {cache: false}}]
  eval_codex_l: &eval_pathe
    vars: [{run: codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} pathe
    deps: [
      "data/graphs/${graph}", "models/${run}", "data/context/${graph}.parquet", "data/walks/${run}.parquet",
      stages/fingerprints/pathe_ranking.json,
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
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet",
      stages/fingerprints/popularity_training.json,
    ]
    outs: [{"models/${run}": {cache: false}}]
  eval_popularity_codex_l: &eval_popularity
    vars: [{run: popularity_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} popularity
    deps: ["data/graphs/${graph}", "models/${run}", stages/fingerprints/popularity_ranking.json]
    outs: [{"metrics/${run}.json": {cache: false}}, {"metrics/ranks/${run}.parquet": {cache: false}}]
  train_popularity_yago3_10: {<<: *train_popularity, vars: [{run: popularity_yago3_10, graph: yago3_10}]}
  eval_popularity_yago3_10: {<<: *eval_popularity, vars: [{run: popularity_yago3_10, graph: yago3_10}]}

  # The bridge model.
  train_bridge_codex_l: &train_bridge
    vars: [{run: bridge_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/train.py ${run} ${graph} bridge
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet",
      stages/fingerprints/bridge_training.json,
    ]
    params: ["runs.${run}"]
    outs: [{"models/${run}": {cache: false}}, {"plots/curves/${run}.json": {cache: false}}]
  eval_bridge_codex_l: &eval_bridge
    vars: [{run: bridge_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} bridge
    deps: ["data/graphs/${graph}", "models/${run}", stages/fingerprints/bridge_ranking.json]
    outs: [{"metrics/${run}.json": {cache: false}}, {"metrics/ranks/${run}.parquet": {cache: false}}]
  train_bridge_yago3_10: {<<: *train_bridge, vars: [{run: bridge_yago3_10, graph: yago3_10}]}
  eval_bridge_yago3_10: {<<: *eval_bridge, vars: [{run: bridge_yago3_10, graph: yago3_10}]}

  # ComplEx.
  eval_complex_codex_l: &complex
    vars: [{run: complex_codex_l, graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/train_and_rank.py ${run} ${graph} complex
    deps: ["data/graphs/${graph}", stages/fingerprints/complex_training.json, stages/fingerprints/complex_ranking.json]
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
      deps: ["data/graphs/${item}", stages/fingerprints/structure.json]
      outs:
        - {"metrics/structure/${item}.json": {cache: false}}
        - {"metrics/structure/${item}_relations.csv": {cache: false}}
  queries_codex_l: &queries
    vars: [{graph: codex_l}]
    wdir: ../..
    cmd: sh stages/run stages/queries.py ${graph} pathe bridge complex popularity
    deps: [
      "data/graphs/${graph}", "metrics/ranks/${graph}.parquet", "metrics/ranks/bridge_${graph}.parquet",
      "metrics/ranks/complex_${graph}.parquet", "metrics/ranks/popularity_${graph}.parquet",
      stages/fingerprints/queries.json,
    ]
    outs: [{"metrics/queries/${graph}.json": {cache: false}}]
  queries_yago3_10: {<<: *queries, vars: [{graph: yago3_10}]}
  describe:
    foreach: *benchmarks
    do:
      wdir: ../..
      cmd: sh stages/run stages/describe.py ${item}
      deps: ["models/${item}", stages/fingerprints/describe.json]
      outs: [{"metrics/models/${item}.json": {cache: false}}]
