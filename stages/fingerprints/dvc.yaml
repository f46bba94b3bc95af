# The stages between the source and the runs. Each takes seconds, and rewrites a fingerprint only if the code behaves
# differently, so an edit that changes no behaviour changes the lock beside this file and no other. See docs/pipeline.md.
stages:
  loading:
    wdir: ../..
    cmd: sh stages/run stages/fingerprint.py loading
    deps: [src/pathe, stages/probes, stages/fingerprint.py, stages/stage.py, stages/load.py]
    outs:
      - stages/fingerprints/loading.json: &kept {cache: false, persist: true}
      - stages/fingerprints/tables.json: *kept
  pathe:
    wdir: ../..
    cmd: sh stages/run stages/fingerprint.py pathe
    deps: [
      src/pathe, stages/probes, stages/fingerprint.py, stages/stage.py, stages/train.py, stages/evaluate.py,
      stages/context.py, stages/walks.py, stages/stored.py,
    ]
    outs:
      - stages/fingerprints/context.json: *kept
      - stages/fingerprints/walks.json: *kept
      - stages/fingerprints/pathe_training.json: *kept
      - stages/fingerprints/pathe_ranking.json: *kept
  bridge: &model
    vars: [{model: bridge}]
    wdir: ../..
    cmd: sh stages/run stages/fingerprint.py ${model}
    deps: [src/pathe, stages/probes, stages/fingerprint.py, stages/stage.py, stages/train.py, stages/evaluate.py]
    outs:
      - stages/fingerprints/${model}_training.json: *kept
      - stages/fingerprints/${model}_ranking.json: *kept
  popularity: {<<: *model, vars: [{model: popularity}]}
  complex:
    <<: *model
    vars: [{model: complex}]
    deps: [
      src/pathe, stages/probes, stages/fingerprint.py, stages/stage.py, stages/train.py, stages/evaluate.py,
      stages/train_and_rank.py,
    ]
  study:
    wdir: ../..
    cmd: sh stages/run stages/fingerprint.py study
    deps: [
      src/pathe, stages/probes, stages/fingerprint.py, stages/stage.py, stages/structure.py, stages/queries.py,
      stages/describe.py, stages/seeds.py,
    ]
    outs:
      - stages/fingerprints/structure.json: *kept
      - stages/fingerprints/queries.json: *kept
      - stages/fingerprints/describe.json: *kept
      - stages/fingerprints/seeds.json: *kept
  pretrained:
    <<: *model
    vars: [{model: pretrained}]
    deps: [
      src/pathe, stages/probes, stages/fingerprint.py, stages/stage.py, stages/pretrain.py, stages/rank_pretrained.py,
    ]
  text:
    <<: *model
    vars: [{model: text}]
    outs: [{stages/fingerprints/text.json: *kept}]
