# The first stage of each kind is the pattern for the one-line stages after it. See docs/pipeline.md.
# A stage lists the modules that decide its result, and `make deps` writes those lists.
# Loading, mining and the other steps between these stages are in stages/support/dvc.yaml, where DVC finds them.
plots:
  - plots/comparisons/links.json: {template: bar_horizontal, x: mrr, y: run, title: Test MRR of link prediction}
  - plots/comparisons/inductive.json: {template: bar_horizontal, x: hits10, y: run, title: Inductive Hits@10}
  - plots/comparisons/paths.json:
      {x: paths, y: [mrr, mrr_quoted], y_label: mrr, title: MRR by paths per triple on FB15k-237}
  - plots/comparisons/degree_fb15k237.json: &by_degree
      {x: log2_degree, y: [pathe, bridge, complex, popularity], y_label: mrr}
  - plots/comparisons/degree_wn18rr.json: *by_degree

stages:
  # A graph from a file or a folder.
  load_people: &load_file
    vars: [{graph: people, file: examples/people.csv}]
    cmd: sh stages/run stages/load.py ${graph} --file "${file}"
    deps: [
      "${file}", stages/load.py, stages/stage.py, src/pathe/config.py, src/pathe/graph/benchmarks.py,
      src/pathe/graph/cells.py, src/pathe/graph/columns.py, src/pathe/graph/dataset.py, src/pathe/graph/delimited.py,
      src/pathe/graph/folders.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/loading.py,
      src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/rdf.py, src/pathe/graph/reading.py,
      src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/splitting.py, src/pathe/graph/storage.py,
      src/pathe/graph/writing.py, src/pathe/kernels/grouping.py,
    ]
    params: ["graphs.${graph}"]
    outs: [{"data/graphs/${graph}": {cache: false}}]

  # PathE.
  train_umls: &train_pathe
    vars: [{run: umls, graph: umls}]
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
    outs: ["models/${run}"]
    plots: [{"plots/curves/${run}.json": {cache: false, x: step, y: mrr}}]
  eval_umls: &eval_pathe
    vars: [{run: umls, graph: umls}]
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
    outs: [{"metrics/ranks/${run}.parquet": {cache: false}}]
    metrics: [{"metrics/${run}.json": {cache: false}}]

  # PathE as in the article. Its settings are the top-level blocks of params.yaml.
  train_fb15k237: {<<: *train_pathe, vars: [{run: fb15k237, graph: fb15k237}], params: [model, train]}
  eval_fb15k237: {<<: *eval_pathe, vars: [{run: fb15k237, graph: fb15k237}]}

  # Its ablations.
  train_fb15k237_no_aggregator: {<<: *train_pathe, vars: [{run: fb15k237_no_aggregator, graph: fb15k237}]}
  eval_fb15k237_no_aggregator: {<<: *eval_pathe, vars: [{run: fb15k237_no_aggregator, graph: fb15k237}]}
  train_fb15k237_one_path: {<<: *train_pathe, vars: [{run: fb15k237_one_path, graph: fb15k237}]}
  eval_fb15k237_one_path: {<<: *eval_pathe, vars: [{run: fb15k237_one_path, graph: fb15k237}]}
  train_fb15k237_paths4: {<<: *train_pathe, vars: [{run: fb15k237_paths4, graph: fb15k237}]}
  eval_fb15k237_paths4: {<<: *eval_pathe, vars: [{run: fb15k237_paths4, graph: fb15k237}]}
  train_fb15k237_paths16: {<<: *train_pathe, vars: [{run: fb15k237_paths16, graph: fb15k237}]}
  eval_fb15k237_paths16: {<<: *eval_pathe, vars: [{run: fb15k237_paths16, graph: fb15k237}]}
  train_fb15k237_no_positions: {<<: *train_pathe, vars: [{run: fb15k237_no_positions, graph: fb15k237}]}
  eval_fb15k237_no_positions: {<<: *eval_pathe, vars: [{run: fb15k237_no_positions, graph: fb15k237}]}
  train_fb15k237_hidden: {<<: *train_pathe, vars: [{run: fb15k237_hidden, graph: fb15k237}]}
  eval_fb15k237_hidden: {<<: *eval_pathe, vars: [{run: fb15k237_hidden, graph: fb15k237}]}

  # PathE on the other graphs, and on relations.
  train_wn18rr: {<<: *train_pathe, vars: [{run: wn18rr, graph: wn18rr}]}
  eval_wn18rr: {<<: *eval_pathe, vars: [{run: wn18rr, graph: wn18rr}]}
  train_codex_m: {<<: *train_pathe, vars: [{run: codex_m, graph: codex_m}]}
  eval_codex_m: {<<: *eval_pathe, vars: [{run: codex_m, graph: codex_m}]}
  train_codex_s: {<<: *train_pathe, vars: [{run: codex_s, graph: codex_s}]}
  eval_codex_s: {<<: *eval_pathe, vars: [{run: codex_s, graph: codex_s}]}
  train_kinships: {<<: *train_pathe, vars: [{run: kinships, graph: kinships}]}
  eval_kinships: {<<: *eval_pathe, vars: [{run: kinships, graph: kinships}]}
  train_fb15k237_v1: {<<: *train_pathe, vars: [{run: fb15k237_v1, graph: fb15k237_v1}]}
  eval_fb15k237_v1: {<<: *eval_pathe, vars: [{run: fb15k237_v1, graph: fb15k237_v1}]}
  train_fb15k237_v2: {<<: *train_pathe, vars: [{run: fb15k237_v2, graph: fb15k237_v2}]}
  eval_fb15k237_v2: {<<: *eval_pathe, vars: [{run: fb15k237_v2, graph: fb15k237_v2}]}
  train_fb15k237_v3: {<<: *train_pathe, vars: [{run: fb15k237_v3, graph: fb15k237_v3}]}
  eval_fb15k237_v3: {<<: *eval_pathe, vars: [{run: fb15k237_v3, graph: fb15k237_v3}]}
  train_fb15k237_v4: {<<: *train_pathe, vars: [{run: fb15k237_v4, graph: fb15k237_v4}]}
  eval_fb15k237_v4: {<<: *eval_pathe, vars: [{run: fb15k237_v4, graph: fb15k237_v4}]}
  train_wn18rr_v1: {<<: *train_pathe, vars: [{run: wn18rr_v1, graph: wn18rr_v1}]}
  eval_wn18rr_v1: {<<: *eval_pathe, vars: [{run: wn18rr_v1, graph: wn18rr_v1}]}
  train_wn18rr_v2: {<<: *train_pathe, vars: [{run: wn18rr_v2, graph: wn18rr_v2}]}
  eval_wn18rr_v2: {<<: *eval_pathe, vars: [{run: wn18rr_v2, graph: wn18rr_v2}]}
  train_wn18rr_v3: {<<: *train_pathe, vars: [{run: wn18rr_v3, graph: wn18rr_v3}]}
  eval_wn18rr_v3: {<<: *eval_pathe, vars: [{run: wn18rr_v3, graph: wn18rr_v3}]}
  train_wn18rr_v4: {<<: *train_pathe, vars: [{run: wn18rr_v4, graph: wn18rr_v4}]}
  eval_wn18rr_v4: {<<: *eval_pathe, vars: [{run: wn18rr_v4, graph: wn18rr_v4}]}
  train_relations_fb15k237: {<<: *train_pathe, vars: [{run: relations_fb15k237, graph: fb15k237}]}
  eval_relations_fb15k237: {<<: *eval_pathe, vars: [{run: relations_fb15k237, graph: fb15k237}]}
  train_relations_wn18rr: {<<: *train_pathe, vars: [{run: relations_wn18rr, graph: wn18rr}]}
  eval_relations_wn18rr: {<<: *eval_pathe, vars: [{run: relations_wn18rr, graph: wn18rr}]}

  # The popularity baseline.
  train_popularity_fb15k237: &train_popularity
    vars: [{run: popularity_fb15k237, graph: fb15k237}]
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
    outs: ["models/${run}"]
  eval_popularity_fb15k237: &eval_popularity
    vars: [{run: popularity_fb15k237, graph: fb15k237}]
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
    outs: ["models/${run}"]
    plots: [{"plots/curves/${run}.json": {cache: false, x: step, y: mrr}}]
  eval_bridge_fb15k237: &eval_bridge
    vars: [{run: bridge_fb15k237, graph: fb15k237}]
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
  train_bridge_relations_fb15k237: {<<: *train_bridge, vars: [{run: bridge_relations_fb15k237, graph: fb15k237}]}
  eval_bridge_relations_fb15k237: {<<: *eval_bridge, vars: [{run: bridge_relations_fb15k237, graph: fb15k237}]}
  train_bridge_relations_wn18rr: {<<: *train_bridge, vars: [{run: bridge_relations_wn18rr, graph: wn18rr}]}
  eval_bridge_relations_wn18rr: {<<: *eval_bridge, vars: [{run: bridge_relations_wn18rr, graph: wn18rr}]}

  # ComplEx, whose weights are too large to keep.
  eval_complex_fb15k237: &complex
    vars: [{run: complex_fb15k237, graph: fb15k237}]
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
    outs: [{"metrics/ranks/${run}.parquet": {cache: false}}]
    metrics: [{"metrics/${run}.json": {cache: false}}]
    plots: [{"plots/curves/${run}.json": {cache: false, x: step, y: mrr}}]
  eval_complex_wn18rr: {<<: *complex, vars: [{run: complex_wn18rr, graph: wn18rr}]}

  # A run again, with several seeds. Its metrics stand for the code of its model, so this pattern serves any model.
  seeds_bridge_umls: &seeds
    vars: [{run: bridge_umls, graph: umls}]
    cmd: sh stages/run stages/seeds.py ${run} ${graph}
    deps: [
      "data/graphs/${graph}", "metrics/${run}.json", stages/seeds.py, stages/stage.py, stages/train.py,
      src/pathe/config.py, src/pathe/evaluation/breakdown.py, src/pathe/evaluation/evaluator.py,
      src/pathe/evaluation/leaks.py, src/pathe/evaluation/ranking.py, src/pathe/graph/dataset.py,
      src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py,
      src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/storage.py, src/pathe/kernels/grouping.py,
      src/pathe/kernels/ranks.py, src/pathe/kernels/threads.py, src/pathe/models/checkpoint.py,
      src/pathe/models/popularity.py, src/pathe/models/protocol.py, src/pathe/models/sketch.py,
      src/pathe/models/tasks.py, src/pathe/models/transductive.py, src/pathe/processes.py,
      src/pathe/training/gradients.py, src/pathe/training/loop.py, src/pathe/training/muon.py,
      src/pathe/training/settings.py, src/pathe/training/trainer.py, src/pathe/training/validation.py,
    ]
    params: ["runs.${run}", "seeds.${run}"]
    outs: [{"metrics/seeds/${run}.json": {cache: false}}, {"metrics/seeds/${run}.md": {cache: false}}]

  # The study of structure. See docs/reproducing.md.
  structure:
    foreach: [
      fb15k237, wn18rr, codex_m, codex_s, umls, kinships, fb15k237_v1, fb15k237_v2, fb15k237_v3, fb15k237_v4, wn18rr_v1,
      wn18rr_v2, wn18rr_v3, wn18rr_v4,
    ]
    do:
      cmd: sh stages/run stages/structure.py ${item}
      deps: [
        "data/graphs/${item}", stages/stage.py, stages/structure.py, src/pathe/analysis/ceiling.py,
        src/pathe/analysis/structure, src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py,
        src/pathe/graph/mirrors.py, src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py,
        src/pathe/graph/storage.py, src/pathe/kernels/chance.py, src/pathe/kernels/grouping.py,
        src/pathe/kernels/structure.py, src/pathe/kernels/threads.py,
      ]
      outs: [{"metrics/structure/${item}_relations.csv": {cache: false}}]
      metrics: [{"metrics/structure/${item}.json": {cache: false}}]
  correlations:
    cmd: sh stages/run stages/correlations.py
    deps: [
      metrics/study/index.json, stages/correlations.py, stages/stage.py, src/pathe/analysis/correlations.py,
      src/pathe/analysis/permutation.py, src/pathe/analysis/pooling.py, src/pathe/report/results.py,
      src/pathe/report/table.py,
    ]
    outs: [{metrics/study/correlations.json: {cache: false}}]

  # Tables and figures. The index stands for every result that they show.
  table_sizes: &table
    vars: [{name: sizes}]
    cmd: sh stages/run stages/tables.py ${name}
    deps: [
      metrics/study/index.json, metrics/study/correlations.json, quoted.yaml, stages/stage.py, stages/tables.py,
      src/pathe/analysis/pooling.py, src/pathe/config.py, src/pathe/report/results.py, src/pathe/report/table.py,
      src/pathe/report/tables,
    ]
    outs: [{"metrics/tables/${name}": {cache: false}}]
  table_relations: {<<: *table, vars: [{name: relations}]}
  table_links: {<<: *table, vars: [{name: links}]}
  table_inductive: {<<: *table, vars: [{name: inductive}]}
  table_parameters: {<<: *table, vars: [{name: parameters}]}
  table_ablations: {<<: *table, vars: [{name: ablations}]}
  table_structure: {<<: *table, vars: [{name: structure}]}
  table_correlations: {<<: *table, vars: [{name: correlations}]}
  table_queries: {<<: *table, vars: [{name: queries}]}
  table_hyperparameters: {<<: *table, vars: [{name: hyperparameters}]}
  figure_degree: &figure
    vars: [{name: degree}]
    cmd: sh stages/run stages/figures.py ${name}
    deps: [
      metrics/study/index.json, metrics/study/correlations.json, quoted.yaml, stages/figures.py, stages/stage.py,
      src/pathe/analysis/correlations.py, src/pathe/analysis/permutation.py, src/pathe/analysis/pooling.py,
      src/pathe/config.py, src/pathe/report/figures.py, src/pathe/report/results.py, src/pathe/report/style.py,
      src/pathe/report/table.py,
    ]
    outs: [{"plots/figures/${name}.png": {cache: false}}, {"plots/figures/${name}.pdf": {cache: false}}]
  figure_degree_others: {<<: *figure, vars: [{name: degree_others}]}
  figure_positions: {<<: *figure, vars: [{name: positions}]}
  figure_paths: {<<: *figure, vars: [{name: paths}]}
  figure_profiles: {<<: *figure, vars: [{name: profiles}]}
  figure_scatter: {<<: *figure, vars: [{name: scatter}]}
  comparisons:
    cmd: sh stages/run stages/comparisons.py
    deps: [
      metrics/study/index.json, quoted.yaml, stages/comparisons.py, stages/stage.py, src/pathe/report/comparisons.py,
      src/pathe/report/results.py, src/pathe/report/table.py,
    ]
    outs: [{plots/comparisons: {cache: false}}]
