# The steps that the stages of the main dvc.yaml need, and that DVC runs on the way to them. See docs/pipeline.md.
# `make deps` writes the modules in each `deps`.
stages:
  load:
    foreach: &benchmarks [
      fb15k237, wn18rr, codex_m, codex_s, umls, kinships, fb15k237_v1, fb15k237_v2, fb15k237_v3, fb15k237_v4, wn18rr_v1,
      wn18rr_v2, wn18rr_v3, wn18rr_v4,
    ]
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

  # PathE's inputs.
  context:
    foreach: *benchmarks
    do: &context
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
      umls: umls, fb15k237_no_aggregator: fb15k237, fb15k237_one_path: fb15k237, fb15k237_paths4: fb15k237,
      fb15k237_paths16: fb15k237, fb15k237_no_positions: fb15k237, fb15k237_hidden: fb15k237, wn18rr: wn18rr,
      codex_m: codex_m, codex_s: codex_s, kinships: kinships, fb15k237_v1: fb15k237_v1, fb15k237_v2: fb15k237_v2,
      fb15k237_v3: fb15k237_v3, fb15k237_v4: fb15k237_v4, wn18rr_v1: wn18rr_v1, wn18rr_v2: wn18rr_v2,
      wn18rr_v3: wn18rr_v3, wn18rr_v4: wn18rr_v4, relations_fb15k237: fb15k237, relations_wn18rr: wn18rr,
    }
    do: &walks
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
  queries_wn18rr: {<<: *queries, vars: [{graph: wn18rr}]}
  queries_codex_m: &queries_without_complex
    vars: [{graph: codex_m}]
    wdir: ../..
    cmd: sh stages/run stages/queries.py ${graph} pathe bridge popularity
    deps: [
      "data/graphs/${graph}", "metrics/ranks/${graph}.parquet", "metrics/ranks/bridge_${graph}.parquet",
      "metrics/ranks/popularity_${graph}.parquet", stages/queries.py, stages/stage.py, src/pathe/analysis/ceiling.py,
      src/pathe/analysis/covariates.py, src/pathe/analysis/pooling.py, src/pathe/analysis/queries.py,
      src/pathe/config.py, src/pathe/evaluation/breakdown.py, src/pathe/evaluation/ranking.py,
      src/pathe/graph/dataset.py, src/pathe/graph/graph.py, src/pathe/graph/hiding.py, src/pathe/graph/mirrors.py,
      src/pathe/graph/numbering.py, src/pathe/graph/relabel.py, src/pathe/graph/source.py, src/pathe/graph/storage.py,
      src/pathe/kernels/grouping.py, src/pathe/kernels/ranks.py, src/pathe/kernels/threads.py,
      src/pathe/models/protocol.py, src/pathe/processes.py, src/pathe/report/results.py, src/pathe/report/table.py,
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
      deps: [
        "models/${item}", stages/describe.py, stages/stage.py, src/pathe/analysis/weights.py,
      ]
      outs: [{"metrics/models/${item}.json": {cache: false}}]
  index:
    wdir: ../..
    cmd: sh stages/run stages/index.py
    deps: [
      metrics/fb15k237.json, metrics/bridge_fb15k237.json, metrics/complex_fb15k237.json,
      metrics/popularity_fb15k237.json, metrics/wn18rr.json, metrics/bridge_wn18rr.json, metrics/complex_wn18rr.json,
      metrics/popularity_wn18rr.json, metrics/codex_m.json, metrics/bridge_codex_m.json,
      metrics/popularity_codex_m.json, metrics/codex_s.json, metrics/bridge_codex_s.json,
      metrics/popularity_codex_s.json, metrics/umls.json, metrics/bridge_umls.json, metrics/popularity_umls.json,
      metrics/kinships.json, metrics/bridge_kinships.json, metrics/popularity_kinships.json,
      metrics/relations_fb15k237.json, metrics/bridge_relations_fb15k237.json, metrics/relations_wn18rr.json,
      metrics/bridge_relations_wn18rr.json, metrics/fb15k237_v1.json, metrics/bridge_fb15k237_v1.json,
      metrics/fb15k237_v2.json, metrics/bridge_fb15k237_v2.json, metrics/fb15k237_v3.json,
      metrics/bridge_fb15k237_v3.json, metrics/fb15k237_v4.json, metrics/bridge_fb15k237_v4.json,
      metrics/wn18rr_v1.json, metrics/bridge_wn18rr_v1.json, metrics/wn18rr_v2.json, metrics/bridge_wn18rr_v2.json,
      metrics/wn18rr_v3.json, metrics/bridge_wn18rr_v3.json, metrics/wn18rr_v4.json, metrics/bridge_wn18rr_v4.json,
      metrics/fb15k237_no_aggregator.json, metrics/fb15k237_one_path.json, metrics/fb15k237_no_positions.json,
      metrics/fb15k237_hidden.json, metrics/ranks/fb15k237_one_path.parquet, metrics/ranks/fb15k237_paths4.parquet,
      metrics/ranks/fb15k237.parquet, metrics/ranks/fb15k237_paths16.parquet, metrics/structure/fb15k237.json,
      metrics/structure/wn18rr.json, metrics/structure/codex_m.json, metrics/structure/codex_s.json,
      metrics/structure/umls.json, metrics/structure/kinships.json, metrics/structure/fb15k237_v1.json,
      metrics/structure/fb15k237_v2.json, metrics/structure/fb15k237_v3.json, metrics/structure/fb15k237_v4.json,
      metrics/structure/wn18rr_v1.json, metrics/structure/wn18rr_v2.json, metrics/structure/wn18rr_v3.json,
      metrics/structure/wn18rr_v4.json, metrics/queries/fb15k237.json, metrics/queries/wn18rr.json,
      metrics/queries/codex_m.json, metrics/queries/codex_s.json, metrics/queries/umls.json,
      metrics/queries/kinships.json, metrics/models/fb15k237.json, metrics/models/wn18rr.json,
      metrics/models/relations_fb15k237.json, metrics/models/relations_wn18rr.json, metrics/models/fb15k237_v1.json,
      metrics/models/fb15k237_v2.json, metrics/models/fb15k237_v3.json, metrics/models/fb15k237_v4.json,
      metrics/models/wn18rr_v1.json, metrics/models/wn18rr_v2.json, metrics/models/wn18rr_v3.json,
      metrics/models/wn18rr_v4.json, stages/index.py, stages/stage.py, src/pathe/report/results.py,
      src/pathe/report/table.py,
    ]
    outs: [{metrics/study/index.json: {cache: false}}]
