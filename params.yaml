# `model` and `train` are the run fb15k237, PathE as in the article, and no other. Every other run is under `runs`.
# A key that is left out, or set to `auto`, takes the default of `pathe train`.
model:
  embedding_dim: 64
  nhead: 2
  num_encoder_layers: 1
  dim_feedforward: 256
  ent_aggregation: transformer
  num_agg_layers: 1
  num_agg_heads: 1
  paths_per_entity: 4
  dropout: 0.0
  count_dropout: 0.5
  log_counts: false
  hide_targets: false
  num_negatives: 512
  loss_weight: 1.0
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

# Graphs that come from a file or a folder.
graphs:
  people: {split_seed: 0}

runs:
  umls:
    model: {walks_per_entity: 20, walk_steps: 10, shortest_walk: 2, walk_seed: 0}
    train: {seed: 0, steps: auto}
  bridge_fb15k237:
    model: {hops: auto}
    train: {seed: 0, steps: 8000, validations: 4, validation_triples: 3000}
  bridge_wn18rr:
    model: {hops: auto, senders: 1024, fanout: 65536}
    train: {seed: 0, steps: 6000, validations: 4, validation_triples: 3000}
  bridge_codex_m:
    model: {hops: auto}
    train: {seed: 0, steps: 5200, validations: 4, validation_triples: 3000}
  bridge_codex_s:
    model: {hops: auto}
    train: {seed: 0, steps: auto}
  bridge_umls:
    model: {hops: auto}
    train: {seed: 0, steps: 150}
  bridge_kinships:
    model: {hops: auto}
    train: {seed: 0, steps: auto}
  bridge_fb15k237_v1:
    model: {hops: auto}
    train: {seed: 0, steps: auto}
  bridge_fb15k237_v2:
    model: {hops: auto}
    train: {seed: 0, steps: auto}
  bridge_fb15k237_v3:
    model: {hops: auto}
    train: {seed: 0, steps: 1800}
  bridge_fb15k237_v4:
    model: {hops: auto}
    train: {seed: 0, steps: 2200}
  bridge_wn18rr_v1:
    model: {hops: auto}
    train: {seed: 0, steps: auto}
  bridge_wn18rr_v2:
    model: {hops: auto}
    train: {seed: 0, steps: auto}
  bridge_wn18rr_v3:
    model: {hops: auto}
    train: {seed: 0, steps: 2400}
  bridge_wn18rr_v4:
    model: {hops: auto}
    train: {seed: 0, steps: auto}
