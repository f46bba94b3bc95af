# `model` and `train` are the run fb15k237, PathE as in the article, and no other. Every other run is under `runs`.
# A key that is left out, or set to `auto`, takes the default of `pathe train`.
# No block is a YAML alias of another, so that `dvc exp run -S` changes one run only. The layout is the one that DVC
# writes, so that it changes no other line.
model:
  node_projector: dummy
  embedding_dim: 64
  nhead: 2
  num_encoder_layers: 1
  dim_feedforward: 256
  ent_aggregation: transformer
  num_agg_layers: 1
  num_agg_heads: 1
  context_heads: 0
  paths_per_entity: 4
  positions: relative
  dropout: 0.0
  count_dropout: 0.5
  log_counts: false
  hide_targets: false
  loss: ce
  num_negatives: 512
  loss_weight: auto
  walks_per_entity: 20
  walk_steps: 10
  shortest_walk: 2
  walk_seed: 0

train:
  seed: 0
  batch_size: 4096
  steps: 1400
  learning_rate: 0.004
  warmup_steps: 20
  clip_norm: 1.0
  weight_decay: 0.0
  averaging: 0.0
  patience: 5
  validations: 7
  validation_triples: 5000

# The stage train_pretrained.
pretrain:
  seed: 0
  steps: 18000

# Graphs that come from a file or a folder, or that have an entity table.
graphs:
  people:
    split_seed: 0
  wn18rr_text:
    names:
    - wn18rr

# The seeds with which the stage seeds_<run> repeats a run.
seeds:
  bridge_umls:
  - 0
  - 1
  - 2
  - 3
  - 4

runs:
  # PathE with its defaults.
  umls:
    model:
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      steps: auto
  kinships:
    model:
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      steps: auto
  codex_s:
    model:
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      steps: auto
  codex_m:
    model:
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      steps: 700

  # PathE at the published sizes.
  wn18rr:
    model:
      node_projector: GCN
      embedding_dim: 128
      nhead: 4
      num_encoder_layers: 2
      dim_feedforward: 256
      ent_aggregation: transformer
      num_agg_layers: 2
      paths_per_entity: 2
      count_dropout: 0.0
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 1500
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 3000
  relations_fb15k237:
    model:
      task: relation
      node_projector: GCN
      embedding_dim: 64
      nhead: 4
      num_encoder_layers: 1
      dim_feedforward: 128
      ent_aggregation: avg
      paths_per_entity: 2
      label_smoothing: 0.1
      count_dropout: 0.0
      log_counts: false
      hide_targets: false
      muon: true
      walks_per_entity: 20
      walk_steps: 20
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 1024
      steps: 300
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 5000
  relations_wn18rr:
    model:
      task: relation
      node_projector: GCN
      embedding_dim: 32
      nhead: 4
      num_encoder_layers: 2
      dim_feedforward: 128
      ent_aggregation: transformer
      num_agg_layers: 1
      paths_per_entity: 2
      label_smoothing: 0.01
      count_dropout: 0.0
      log_counts: false
      hide_targets: true
      muon: true
      walks_per_entity: 20
      walk_steps: 20
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 512
      steps: 240
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 2
      validation_triples: 3000
  fb15k237_v1:
    model:
      ent_aggregation: avg
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 1
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 600
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 2000
  fb15k237_v2:
    model:
      ent_aggregation: avg
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 1
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 600
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 2000
  fb15k237_v3:
    model:
      ent_aggregation: avg
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 1
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 600
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 2000
  fb15k237_v4:
    model:
      ent_aggregation: avg
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 1
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 600
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 2000
  wn18rr_v1:
    model:
      ent_aggregation: avg
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 1
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 600
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 2000
  wn18rr_v2:
    model:
      ent_aggregation: avg
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 1
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 600
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 2000
  wn18rr_v3:
    model:
      ent_aggregation: avg
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 1
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 600
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 2000
  wn18rr_v4:
    model:
      ent_aggregation: avg
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      num_negatives: 256
      muon: true
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 1
      walk_seed: 0
    train:
      seed: 0
      batch_size: 256
      steps: 600
      learning_rate: 0.003
      matrix_share: 2.0
      validations: 3
      validation_triples: 2000

  # The top-level blocks with one change, which comes first. `hidden` changes how the counts and walks are read.
  fb15k237_no_aggregator:
    model:
      ent_aggregation: avg
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 4096
      steps: 1400
      learning_rate: 0.004
      warmup_steps: 20
      clip_norm: 1.0
      weight_decay: 0.0
      averaging: 0.0
      patience: 5
      validations: 7
      validation_triples: 5000
  fb15k237_one_path:
    model:
      paths_per_entity: 1
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 4096
      steps: 1400
      learning_rate: 0.004
      warmup_steps: 20
      clip_norm: 1.0
      weight_decay: 0.0
      averaging: 0.0
      patience: 5
      validations: 7
      validation_triples: 5000
  fb15k237_paths4:
    model:
      paths_per_entity: 2
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 4096
      steps: 1400
      learning_rate: 0.004
      warmup_steps: 20
      clip_norm: 1.0
      weight_decay: 0.0
      averaging: 0.0
      patience: 5
      validations: 7
      validation_triples: 5000
  fb15k237_paths16:
    model:
      paths_per_entity: 8
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 4096
      steps: 1400
      learning_rate: 0.004
      warmup_steps: 20
      clip_norm: 1.0
      weight_decay: 0.0
      averaging: 0.0
      patience: 5
      validations: 7
      validation_triples: 5000
  fb15k237_no_positions:
    model:
      positions: left_to_right
      count_dropout: 0.5
      log_counts: false
      hide_targets: false
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 4096
      steps: 1400
      learning_rate: 0.004
      warmup_steps: 20
      clip_norm: 1.0
      weight_decay: 0.0
      averaging: 0.0
      patience: 5
      validations: 7
      validation_triples: 5000
  fb15k237_hidden:
    model:
      hide_targets: true
      log_counts: true
      count_dropout: 0.1
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 4096
      steps: 1400
      learning_rate: 0.004
      warmup_steps: 20
      clip_norm: 1.0
      weight_decay: 0.0
      averaging: 0.0
      patience: 5
      validations: 7
      validation_triples: 5000

  # The bridge model.
  bridge_fb15k237:
    model:
      hops: auto
    train:
      seed: 0
      steps: 8000
      validations: 4
      validation_triples: 3000
  bridge_wn18rr:
    model:
      hops: auto
      senders: 1024
      fanout: 65536
    train:
      seed: 0
      steps: 6000
      validations: 4
      validation_triples: 3000
  bridge_codex_m:
    model:
      hops: auto
    train:
      seed: 0
      steps: 5200
      validations: 4
      validation_triples: 3000
  bridge_codex_s:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  bridge_umls:
    model:
      hops: auto
    train:
      seed: 0
      steps: 150
  bridge_kinships:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  bridge_fb15k237_v1:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  bridge_fb15k237_v2:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  bridge_fb15k237_v3:
    model:
      hops: auto
    train:
      seed: 0
      steps: 1800
  bridge_fb15k237_v4:
    model:
      hops: auto
    train:
      seed: 0
      steps: 2200
  bridge_wn18rr_v1:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  bridge_wn18rr_v2:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  bridge_wn18rr_v3:
    model:
      hops: auto
    train:
      seed: 0
      steps: 2400
  bridge_wn18rr_v4:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  bridge_relations_fb15k237:
    model:
      task: relation
    train:
      seed: 0
      steps: 1000
      validations: 4
      validation_triples: 5000
  bridge_relations_wn18rr:
    model:
      task: relation
    train:
      seed: 0
      steps: 600
      validations: 4
      validation_triples: 5000
  bridge_text_wn18rr:
    model:
      hops: 4
      senders: 256
    train:
      seed: 0
      steps: 1500
      validations: 2
      validation_triples: 3000

  # ComplEx.
  complex_fb15k237:
    model:
      rank: 128
      regularisation: 0.05
    train:
      seed: 0
      steps: 1200
      learning_rate: 0.03
      validations: 3
      validation_triples: 5000
  complex_wn18rr:
    model:
      rank: 128
      regularisation: 0.1
    train:
      seed: 0
      steps: 800
      learning_rate: 0.1
      validations: 3
      validation_triples: 5000

  # stages/large/dvc.yaml. PathE has the published sizes, and as many passes as its published checkpoints. None is tuned.
  codex_l:
    model:
      node_projector: dummy
      embedding_dim: 128
      nhead: 2
      num_encoder_layers: 2
      dim_feedforward: 256
      ent_aggregation: transformer
      num_agg_layers: 2
      paths_per_entity: 4
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 1024
      steps: 9200
      learning_rate: 0.001
  codex_l_no_aggregator:
    model:
      ent_aggregation: avg
      node_projector: dummy
      embedding_dim: 128
      nhead: 2
      num_encoder_layers: 2
      dim_feedforward: 256
      num_agg_layers: 2
      paths_per_entity: 4
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 1024
      steps: 9200
      learning_rate: 0.001
  codex_l_one_path:
    model:
      paths_per_entity: 1
      node_projector: dummy
      embedding_dim: 128
      nhead: 2
      num_encoder_layers: 2
      dim_feedforward: 256
      ent_aggregation: transformer
      num_agg_layers: 2
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 1024
      steps: 9200
      learning_rate: 0.001
  codex_l_paths4:
    model:
      paths_per_entity: 2
      node_projector: dummy
      embedding_dim: 128
      nhead: 2
      num_encoder_layers: 2
      dim_feedforward: 256
      ent_aggregation: transformer
      num_agg_layers: 2
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 1024
      steps: 9200
      learning_rate: 0.001
  codex_l_paths16:
    model:
      paths_per_entity: 8
      node_projector: dummy
      embedding_dim: 128
      nhead: 2
      num_encoder_layers: 2
      dim_feedforward: 256
      ent_aggregation: transformer
      num_agg_layers: 2
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 1024
      steps: 9200
      learning_rate: 0.001
  codex_l_no_positions:
    model:
      positions: left_to_right
      node_projector: dummy
      embedding_dim: 128
      nhead: 2
      num_encoder_layers: 2
      dim_feedforward: 256
      ent_aggregation: transformer
      num_agg_layers: 2
      paths_per_entity: 4
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 1024
      steps: 9200
      learning_rate: 0.001
  yago3_10:
    model:
      node_projector: GCN
      embedding_dim: 64
      nhead: 4
      num_encoder_layers: 2
      dim_feedforward: 256
      ent_aggregation: transformer
      num_agg_layers: 2
      paths_per_entity: 2
      walks_per_entity: 20
      walk_steps: 10
      shortest_walk: 2
      walk_seed: 0
    train:
      seed: 0
      batch_size: 1024
      steps: 10500
      learning_rate: 0.001
  bridge_codex_l:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  bridge_yago3_10:
    model:
      hops: auto
    train:
      seed: 0
      steps: auto
  complex_codex_l:
    model:
      rank: 128
    train:
      seed: 0
      steps: auto
  complex_yago3_10:
    model:
      rank: 128
    train:
      seed: 0
      steps: auto
