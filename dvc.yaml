# The first stage of each kind is the pattern for the one-line stages after it. See docs/pipeline.md.
# No run depends on the source, but on its fingerprints: see stages/fingerprints/dvc.yaml.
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
  # A graph from a file, a folder of splits, or a folder with a description.
  load_people: &load_file
    vars: [{graph: people, file: examples/people.csv}]
    cmd: sh stages/run stages/load.py ${graph} --file "${file}"
    deps: ["${file}", stages/fingerprints/loading.json, stages/fingerprints/tables.json]
    params: ["graphs.${graph}"]
    outs: [{"data/graphs/${graph}": {cache: false}}]

  # PathE.
  train_umls: &train_pathe
    vars: [{run: umls, graph: umls}]
    cmd: sh stages/run stages/train.py ${run} ${graph} pathe
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet", "data/context/${graph}.parquet",
      "data/walks/${run}.parquet", stages/fingerprints/pathe_training.json,
    ]
    params: ["runs.${run}"]
    outs: ["models/${run}"]
    plots: [{"plots/curves/${run}.json": {cache: false, x: step, y: mrr}}]
  eval_umls: &eval_pathe
    vars: [{run: umls, graph: umls}]
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} pathe
    deps: [
      "data/graphs/${graph}", "models/${run}", "data/context/${graph}.parquet", "data/walks/${run}.parquet",
      stages/fingerprints/pathe_ranking.json,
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
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet",
      stages/fingerprints/popularity_training.json,
    ]
    outs: ["models/${run}"]
  eval_popularity_fb15k237: &eval_popularity
    vars: [{run: popularity_fb15k237, graph: fb15k237}]
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} popularity
    deps: ["data/graphs/${graph}", "models/${run}", stages/fingerprints/popularity_ranking.json]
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
      stages/fingerprints/bridge_training.json,
    ]
    params: ["runs.${run}"]
    outs: ["models/${run}"]
    plots: [{"plots/curves/${run}.json": {cache: false, x: step, y: mrr}}]
  eval_bridge_fb15k237: &eval_bridge
    vars: [{run: bridge_fb15k237, graph: fb15k237}]
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} bridge
    deps: ["data/graphs/${graph}", "models/${run}", stages/fingerprints/bridge_ranking.json]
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

  # The bridge model with the graph's entity table, which the pattern above leaves out.
  load_wn18rr_text:
    <<: *load_file
    vars: [{graph: wn18rr_text, file: wn18rr}]
    deps: [stages/fingerprints/loading.json, stages/fingerprints/tables.json]
  train_bridge_text_wn18rr: &train_text
    <<: *train_bridge
    vars: [{run: bridge_text_wn18rr, graph: wn18rr_text}]
    cmd: sh stages/run stages/train.py ${run} ${graph} bridge --text
    deps: [
      "data/graphs/${graph}/train.parquet", "data/graphs/${graph}/valid.parquet",
      "data/graphs/${graph}/entity_table.parquet", stages/fingerprints/bridge_training.json,
      stages/fingerprints/text.json,
    ]
  eval_bridge_text_wn18rr: &eval_text
    <<: *eval_bridge
    vars: [{run: bridge_text_wn18rr, graph: wn18rr_text}]
    cmd: sh stages/run stages/evaluate.py ${run} ${graph} bridge --text
    deps: [
      "data/graphs/${graph}", "models/${run}", stages/fingerprints/bridge_ranking.json, stages/fingerprints/text.json,
    ]

  # Pretraining, whose model `make pretrained` copies into the package, and ranking with the package's model.
  train_pretrained:
    cmd: sh stages/run stages/pretrain.py fb15k237 wn18rr codex_m
    deps: [
      data/graphs/fb15k237/train.parquet, data/graphs/wn18rr/train.parquet, data/graphs/codex_m/train.parquet,
      stages/fingerprints/pretrained_training.json,
    ]
    params: [pretrain]
    outs: [models/pretrained]
  pretrained:
    foreach: [
      umls, kinships, fb15k237_v1, fb15k237_v2, fb15k237_v3, fb15k237_v4, wn18rr_v1, wn18rr_v2, wn18rr_v3, wn18rr_v4,
      ingram_fb_25, ingram_fb_50, ingram_fb_75, ingram_fb_100, ingram_wk_25, ingram_wk_50, ingram_wk_75, ingram_wk_100,
      ingram_nl_0, ingram_nl_25, ingram_nl_50, ingram_nl_75, ingram_nl_100,
    ]
    do:
      cmd: sh stages/run stages/rank_pretrained.py ${item}
      deps: ["data/graphs/${item}", src/pathe/models/pretrained, stages/fingerprints/pretrained_ranking.json]
      outs: [{"metrics/pretrained/${item}.json": {cache: false}}]

  # ComplEx, whose weights are too large to keep.
  eval_complex_fb15k237: &complex
    vars: [{run: complex_fb15k237, graph: fb15k237}]
    cmd: sh stages/run stages/train_and_rank.py ${run} ${graph} complex
    deps: ["data/graphs/${graph}", stages/fingerprints/complex_training.json, stages/fingerprints/complex_ranking.json]
    params: ["runs.${run}"]
    outs: [{"metrics/ranks/${run}.parquet": {cache: false}}]
    metrics: [{"metrics/${run}.json": {cache: false}}]
    plots: [{"plots/curves/${run}.json": {cache: false, x: step, y: mrr}}]
  eval_complex_wn18rr: {<<: *complex, vars: [{run: complex_wn18rr, graph: wn18rr}]}

  # A run again, with several seeds. Its metrics stand for the code of its model, so this pattern serves any model.
  seeds_bridge_umls: &seeds
    vars: [{run: bridge_umls, graph: umls}]
    cmd: sh stages/run stages/seeds.py ${run} ${graph}
    deps: ["data/graphs/${graph}", "metrics/${run}.json", stages/fingerprints/seeds.json]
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
      deps: ["data/graphs/${item}", stages/fingerprints/structure.json]
      outs:
        - {"metrics/structure/${item}.json": {cache: false}}
        - {"metrics/structure/${item}_relations.csv": {cache: false}}
  correlations:
    cmd: sh stages/run stages/correlations.py
    deps: [
      metrics/bridge_codex_m.json, metrics/bridge_codex_s.json, metrics/bridge_fb15k237.json,
      metrics/bridge_fb15k237_v1.json, metrics/bridge_fb15k237_v2.json, metrics/bridge_fb15k237_v3.json,
      metrics/bridge_fb15k237_v4.json, metrics/bridge_kinships.json, metrics/bridge_umls.json,
      metrics/bridge_wn18rr.json, metrics/bridge_wn18rr_v1.json, metrics/bridge_wn18rr_v2.json,
      metrics/bridge_wn18rr_v3.json, metrics/bridge_wn18rr_v4.json, metrics/codex_m.json, metrics/codex_s.json,
      metrics/complex_fb15k237.json, metrics/complex_wn18rr.json, metrics/fb15k237.json, metrics/fb15k237_v1.json,
      metrics/fb15k237_v2.json, metrics/fb15k237_v3.json, metrics/fb15k237_v4.json, metrics/kinships.json,
      metrics/popularity_codex_m.json, metrics/popularity_codex_s.json, metrics/popularity_fb15k237.json,
      metrics/popularity_kinships.json, metrics/popularity_umls.json, metrics/popularity_wn18rr.json,
      metrics/structure/codex_m.json, metrics/structure/codex_s.json, metrics/structure/fb15k237.json,
      metrics/structure/fb15k237_v1.json, metrics/structure/fb15k237_v2.json, metrics/structure/fb15k237_v3.json,
      metrics/structure/fb15k237_v4.json, metrics/structure/kinships.json, metrics/structure/umls.json,
      metrics/structure/wn18rr.json, metrics/structure/wn18rr_v1.json, metrics/structure/wn18rr_v2.json,
      metrics/structure/wn18rr_v3.json, metrics/structure/wn18rr_v4.json, metrics/umls.json, metrics/wn18rr.json,
      metrics/wn18rr_v1.json, metrics/wn18rr_v2.json, metrics/wn18rr_v3.json, metrics/wn18rr_v4.json,
      stages/correlations.py, src/pathe/report, src/pathe/analysis,
    ]
    outs: [{metrics/study/correlations.json: {cache: false}}]

  # Tables and figures. Each lists the results that it shows, and a test holds it to those that it reads.
  table_sizes: &table
    vars: [{name: sizes}]
    cmd: sh stages/run stages/tables.py ${name}
    deps: [
      metrics/structure/codex_m.json, metrics/structure/codex_s.json, metrics/structure/fb15k237.json,
      metrics/structure/fb15k237_v1.json, metrics/structure/fb15k237_v2.json, metrics/structure/fb15k237_v3.json,
      metrics/structure/fb15k237_v4.json, metrics/structure/kinships.json, metrics/structure/umls.json,
      metrics/structure/wn18rr.json, metrics/structure/wn18rr_v1.json, metrics/structure/wn18rr_v2.json,
      metrics/structure/wn18rr_v3.json, metrics/structure/wn18rr_v4.json, quoted.yaml, stages/tables.py,
      src/pathe/report, src/pathe/analysis,
    ]
    outs: [{"metrics/tables/${name}": {cache: false}}]
  table_relations:
    <<: *table
    vars: [{name: relations}]
    deps: [
      metrics/bridge_relations_fb15k237.json, metrics/bridge_relations_wn18rr.json, metrics/relations_fb15k237.json,
      metrics/relations_wn18rr.json, quoted.yaml, stages/tables.py, src/pathe/report, src/pathe/analysis,
    ]
  table_links:
    <<: *table
    vars: [{name: links}]
    deps: [
      metrics/bridge_codex_m.json, metrics/bridge_codex_s.json, metrics/bridge_fb15k237.json,
      metrics/bridge_kinships.json, metrics/bridge_umls.json, metrics/bridge_wn18rr.json, metrics/codex_m.json,
      metrics/codex_s.json, metrics/complex_fb15k237.json, metrics/complex_wn18rr.json, metrics/fb15k237.json,
      metrics/kinships.json, metrics/popularity_codex_m.json, metrics/popularity_codex_s.json,
      metrics/popularity_fb15k237.json, metrics/popularity_kinships.json, metrics/popularity_umls.json,
      metrics/popularity_wn18rr.json, metrics/umls.json, metrics/wn18rr.json, quoted.yaml, stages/tables.py,
      src/pathe/report, src/pathe/analysis,
    ]
  table_inductive:
    <<: *table
    vars: [{name: inductive}]
    deps: [
      metrics/bridge_fb15k237_v1.json, metrics/bridge_fb15k237_v2.json, metrics/bridge_fb15k237_v3.json,
      metrics/bridge_fb15k237_v4.json, metrics/bridge_wn18rr_v1.json, metrics/bridge_wn18rr_v2.json,
      metrics/bridge_wn18rr_v3.json, metrics/bridge_wn18rr_v4.json, metrics/fb15k237_v1.json, metrics/fb15k237_v2.json,
      metrics/fb15k237_v3.json, metrics/fb15k237_v4.json, metrics/wn18rr_v1.json, metrics/wn18rr_v2.json,
      metrics/wn18rr_v3.json, metrics/wn18rr_v4.json, quoted.yaml, stages/tables.py, src/pathe/report,
      src/pathe/analysis,
    ]
  table_parameters:
    <<: *table
    vars: [{name: parameters}]
    deps: [
      metrics/bridge_codex_m.json, metrics/bridge_codex_s.json, metrics/bridge_fb15k237.json,
      metrics/bridge_kinships.json, metrics/bridge_relations_fb15k237.json, metrics/bridge_relations_wn18rr.json,
      metrics/bridge_umls.json, metrics/bridge_wn18rr.json, metrics/codex_m.json, metrics/codex_s.json,
      metrics/complex_fb15k237.json, metrics/complex_wn18rr.json, metrics/fb15k237.json, metrics/kinships.json,
      metrics/models/fb15k237.json, metrics/models/wn18rr.json, metrics/relations_fb15k237.json,
      metrics/relations_wn18rr.json, metrics/umls.json, metrics/wn18rr.json, quoted.yaml, stages/tables.py,
      src/pathe/report, src/pathe/analysis,
    ]
  table_ablations:
    <<: *table
    vars: [{name: ablations}]
    deps: [
      metrics/fb15k237.json, metrics/fb15k237_hidden.json, metrics/fb15k237_no_aggregator.json,
      metrics/fb15k237_no_positions.json, metrics/fb15k237_one_path.json, metrics/ranks/fb15k237.parquet,
      metrics/ranks/fb15k237_one_path.parquet, metrics/ranks/fb15k237_paths16.parquet,
      metrics/ranks/fb15k237_paths4.parquet, quoted.yaml, stages/tables.py, src/pathe/report, src/pathe/analysis,
    ]
  table_structure:
    <<: *table
    vars: [{name: structure}]
    deps: [
      metrics/structure/codex_m.json, metrics/structure/codex_s.json, metrics/structure/fb15k237.json,
      metrics/structure/fb15k237_v1.json, metrics/structure/fb15k237_v2.json, metrics/structure/fb15k237_v3.json,
      metrics/structure/fb15k237_v4.json, metrics/structure/kinships.json, metrics/structure/umls.json,
      metrics/structure/wn18rr.json, metrics/structure/wn18rr_v1.json, metrics/structure/wn18rr_v2.json,
      metrics/structure/wn18rr_v3.json, metrics/structure/wn18rr_v4.json, quoted.yaml, stages/tables.py,
      src/pathe/report, src/pathe/analysis,
    ]
  table_correlations:
    <<: *table
    vars: [{name: correlations}]
    deps: [metrics/study/correlations.json, quoted.yaml, stages/tables.py, src/pathe/report, src/pathe/analysis]
  table_queries:
    <<: *table
    vars: [{name: queries}]
    deps: [
      metrics/queries/codex_m.json, metrics/queries/codex_s.json, metrics/queries/fb15k237.json,
      metrics/queries/kinships.json, metrics/queries/umls.json, metrics/queries/wn18rr.json, quoted.yaml,
      stages/tables.py, src/pathe/report, src/pathe/analysis,
    ]
  table_hyperparameters:
    <<: *table
    vars: [{name: hyperparameters}]
    deps: [
      metrics/models/fb15k237.json, metrics/models/fb15k237_v1.json, metrics/models/fb15k237_v2.json,
      metrics/models/fb15k237_v3.json, metrics/models/fb15k237_v4.json, metrics/models/relations_fb15k237.json,
      metrics/models/relations_wn18rr.json, metrics/models/wn18rr.json, metrics/models/wn18rr_v1.json,
      metrics/models/wn18rr_v2.json, metrics/models/wn18rr_v3.json, metrics/models/wn18rr_v4.json, quoted.yaml,
      stages/tables.py, src/pathe/report, src/pathe/analysis,
    ]
  table_pretrained:
    <<: *table
    vars: [{name: pretrained}]
    deps: [metrics/pretrained, quoted.yaml, stages/tables.py, src/pathe/report, src/pathe/analysis]
  table_text:
    <<: *table
    vars: [{name: text}]
    deps: [metrics/bridge_text_wn18rr.json, quoted.yaml, stages/tables.py, src/pathe/report, src/pathe/analysis]
  figure_degree: &figure
    vars: [{name: degree}]
    cmd: sh stages/run stages/figures.py ${name}
    deps: [
      metrics/queries/fb15k237.json, metrics/queries/wn18rr.json, quoted.yaml, stages/figures.py, src/pathe/report,
      src/pathe/analysis,
    ]
    outs: [{"plots/figures/${name}.png": {cache: false}}, {"plots/figures/${name}.pdf": {cache: false}}]
  figure_degree_others:
    <<: *figure
    vars: [{name: degree_others}]
    deps: [
      metrics/queries/codex_m.json, metrics/queries/codex_s.json, metrics/queries/kinships.json,
      metrics/queries/umls.json, quoted.yaml, stages/figures.py, src/pathe/report, src/pathe/analysis,
    ]
  figure_positions:
    <<: *figure
    vars: [{name: positions}]
    deps: [
      metrics/models/fb15k237.json, metrics/models/wn18rr.json, quoted.yaml, stages/figures.py, src/pathe/report,
      src/pathe/analysis,
    ]
  figure_paths:
    <<: *figure
    vars: [{name: paths}]
    deps: [
      metrics/ranks/fb15k237.parquet, metrics/ranks/fb15k237_one_path.parquet, metrics/ranks/fb15k237_paths16.parquet,
      metrics/ranks/fb15k237_paths4.parquet, quoted.yaml, stages/figures.py, src/pathe/report, src/pathe/analysis,
    ]
  figure_profiles:
    <<: *figure
    vars: [{name: profiles}]
    deps: [metrics/study/correlations.json, quoted.yaml, stages/figures.py, src/pathe/report, src/pathe/analysis]
  figure_scatter:
    <<: *figure
    vars: [{name: scatter}]
    deps: [metrics/study/correlations.json, quoted.yaml, stages/figures.py, src/pathe/report, src/pathe/analysis]
  comparisons:
    cmd: sh stages/run stages/comparisons.py
    deps: [
      metrics/bridge_codex_m.json, metrics/bridge_codex_s.json, metrics/bridge_fb15k237.json,
      metrics/bridge_fb15k237_v1.json, metrics/bridge_fb15k237_v2.json, metrics/bridge_fb15k237_v3.json,
      metrics/bridge_fb15k237_v4.json, metrics/bridge_kinships.json, metrics/bridge_umls.json,
      metrics/bridge_wn18rr.json, metrics/bridge_wn18rr_v1.json, metrics/bridge_wn18rr_v2.json,
      metrics/bridge_wn18rr_v3.json, metrics/bridge_wn18rr_v4.json, metrics/codex_m.json, metrics/codex_s.json,
      metrics/complex_fb15k237.json, metrics/complex_wn18rr.json, metrics/fb15k237.json, metrics/fb15k237_v1.json,
      metrics/fb15k237_v2.json, metrics/fb15k237_v3.json, metrics/fb15k237_v4.json, metrics/kinships.json,
      metrics/popularity_codex_m.json, metrics/popularity_codex_s.json, metrics/popularity_fb15k237.json,
      metrics/popularity_kinships.json, metrics/popularity_umls.json, metrics/popularity_wn18rr.json,
      metrics/queries/fb15k237.json, metrics/queries/wn18rr.json, metrics/ranks/fb15k237.parquet,
      metrics/ranks/fb15k237_one_path.parquet, metrics/ranks/fb15k237_paths16.parquet,
      metrics/ranks/fb15k237_paths4.parquet, metrics/umls.json, metrics/wn18rr.json, metrics/wn18rr_v1.json,
      metrics/wn18rr_v2.json, metrics/wn18rr_v3.json, metrics/wn18rr_v4.json, quoted.yaml, stages/comparisons.py,
      src/pathe/report, src/pathe/analysis,
    ]
    outs: [{plots/comparisons: {cache: false}}]
