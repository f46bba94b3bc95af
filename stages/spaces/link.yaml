# The search space of PathE's authors for links, as their repository configures it. See docs/experiments.md.
# Their max_ppt is twice paths_per_entity. Their label smoothing is left out, since it never reached a link loss.
- &common
  model.ent_aggregation: [avg]
  model.paths_per_entity: [1, 2, 5]
  model.embedding_dim: [64, 128]
  model.nhead: [2, 4]
  model.num_encoder_layers: [1, 2]
  model.dim_feedforward: [256]
  model.dropout: [0.1, 0.15]
- {<<: *common, model.ent_aggregation: [transformer], model.num_agg_layers: [1, 2], model.num_agg_heads: [1, 2]}
- {<<: *common, model.ent_aggregation: [recurrent], model.num_agg_layers: [1, 2], model.context_heads: [0, 1, 2]}
