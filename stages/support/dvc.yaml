# The steps that the stages of the main dvc.yaml need, and that DVC runs on the way to them. See docs/pipeline.md.
stages:
  load:
    foreach: [
      fb15k237, wn18rr, codex_m, codex_s, umls, kinships, fb15k237_v1, fb15k237_v2, fb15k237_v3, fb15k237_v4, wn18rr_v1,
      wn18rr_v2, wn18rr_v3, wn18rr_v4, ingram_fb_25, ingram_fb_50, ingram_fb_75, ingram_fb_100, ingram_wk_25,
      ingram_wk_50, ingram_wk_75, ingram_wk_100, ingram_nl_0, ingram_nl_25, ingram_nl_50, ingram_nl_75, ingram_nl_100,
    ]
    do:
      wdir: ../..
      cmd: sh stages/run stages/load.py ${item}
      deps: [stages/fingerprints/loading.json]
      outs: [{"data/graphs/${item}": {cache: false}}]

  # PathE's inputs.
  context:
    foreach: [
      fb15k237, wn18rr, codex_m, codex_s, umls, kinships, fb15k237_v1, fb15k237_v2, fb15k237_v3, fb15k237_v4, wn18rr_v1,
      wn18rr_v2, wn18rr_v3, wn18rr_v4,
    ]
    do: &context
      wdir: ../..
      cmd: sh stages/run stages/context.py ${item}
      deps: ["data/graphs/${item}/train.parquet", "data/graphs/${item}/valid.parquet", stages/fingerprints/context.json]
      outs: [{"data/context/${item}.parquet": {cache: false}}]
  walks:
    foreach: {  # run: graph
      umls: umls, fb15k237_no_aggregator: fb15k237, fb15k237_one_path: fb15k237, fb15k237_paths4: fb15k237,
      fb15k237_paths16: fb15k237, fb15k237_no_positions: fb15k237, fb15k237_hidden: fb15k237, wn18rr: wn18rr,
      codex_m: codex_m, codex_s: codex_s, kinships: kinships, fb15k237_v1: fb15k237_v1, fb15k237_v2: fb15k237_v2,
      fb15k237_v3: fb15k237_v3, fb15k237_v4: fb15k237_v4, wn18rr_v1: wn18rr_v1, wn18rr_v2: wn18rr_v2,
      wn18rr_v3: wn18rr_v3, wn18rr_v4: wn18rr_v4, relations_fb15k237: fb15k237, relations_wn18rr: wn18rr,
    }
    do: &walks
      wdir: ../..
      cmd: sh stages/run stages/walks.py ${key} ${item}
      deps: ["data/graphs/${item}/train.parquet", "data/graphs/${item}/valid.parquet", stages/fingerprints/walks.json]
      params:
        - runs.${key}.model.walks_per_entity
        - runs.${key}.model.walk_steps
        - runs.${key}.model.shortest_walk
        - runs.${key}.model.walk_seed
      outs: [{"data/walks/${key}.parquet": {cache: false}}]
  walks_fb15k237:
    <<: *walks
    vars: [{key: fb15k237, item: fb15k237}]
    params: [model.walks_per_entity, model.walk_steps, model.shortest_walk, model.walk_seed]

  # What tables and figures read.
  queries_fb15k237: &queries
    vars: [{graph: fb15k237}]
    wdir: ../..
    cmd: sh stages/run stages/queries.py ${graph} pathe bridge complex popularity
    deps: [
      "data/graphs/${graph}", "metrics/ranks/${graph}.parquet", "metrics/ranks/bridge_${graph}.parquet",
      "metrics/ranks/complex_${graph}.parquet", "metrics/ranks/popularity_${graph}.parquet",
      stages/fingerprints/queries.json,
    ]
    outs: [{"metrics/queries/${graph}.json": {cache: false}}]
  queries_wn18rr: {<<: *queries, vars: [{graph: wn18rr}]}
  queries_codex_m: &queries_without_complex
    vars: [{graph: codex_m}]
    wdir: ../..
    cmd: sh stages/run stages/queries.py ${graph} pathe bridge popularity
    deps: [
      "data/graphs/${graph}", "metrics/ranks/${graph}.parquet", "metrics/ranks/bridge_${graph}.parquet",
      "metrics/ranks/popularity_${graph}.parquet", stages/fingerprints/queries.json,
    ]
    outs: [{"metrics/queries/${graph}.json": {cache: false}}]
  queries_codex_s: {<<: *queries_without_complex, vars: [{graph: codex_s}]}
  queries_umls: {<<: *queries_without_complex, vars: [{graph: umls}]}
  queries_kinships: {<<: *queries_without_complex, vars: [{graph: kinships}]}
  describe:
    foreach: [
      fb15k237, wn18rr, relations_fb15k237, relations_wn18rr, fb15k237_v1, fb15k237_v2, fb15k237_v3, fb15k237_v4,
      wn18rr_v1, wn18rr_v2, wn18rr_v3, wn18rr_v4,
    ]
    do:
      wdir: ../..
      cmd: sh stages/run stages/describe.py ${item}
      deps: ["models/${item}", stages/fingerprints/describe.json]
      outs: [{"metrics/models/${item}.json": {cache: false}}]
