# The values that PathE's authors tried for relations, as their repository records them. See docs/experiments.md.
- &common
  model.ent_aggregation: [avg]
  model.paths_per_entity: [1, 2, 4]
  model.embedding_dim: [32, 64, 128]
  model.nhead: [2, 4]
  model.num_encoder_layers: [1, 2]
  model.dim_feedforward: [128]
  model.dropout: [0.1, 0.2]
  model.label_smoothing: [0.01, 0.1]
- {<<: *common, model.ent_aggregation: [transformer], model.num_agg_layers: [1, 2], model.num_agg_heads: [1, 2]}
- {<<: *common, model.ent_aggregation: [recurrent], model.num_agg_layers: [1, 2], model.context_heads: [0, 1, 2]}
