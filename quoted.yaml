# Every published value that a table or a figure shows, under its source. Nothing here was measured by this project.
# A source is printed with its values, so it also says what keeps them from being compared with ours.
# The text of the article was not available: its values are those that its repository gives.

- source: the article Structure Matters, as its repository gives it.
  links_seen:
    fb15k237:
      pathe: {mrr: 0.216, hits10: 0.35, hits1: 0.146, efficiency: 1.03, parameters: 210971}
    wn18rr:
      pathe: {mrr: 0.069, hits10: 0.124, efficiency: 0.1, parameters: 669803}
    codex_l:
      pathe: {mrr: 0.144, hits10: 0.24, hits1: 0.1, efficiency: 0.21, parameters: 679563}
    yago3_10:
      pathe: {mrr: 0.06, hits10: 0.093, efficiency: 0.25, parameters: 235727}
  relations:
    fb15k237:
      pathe: {mrr: 0.972, hits10: 0.998, efficiency: 1.13, parameters: 860000}
    wn18rr:
      pathe: {mrr: 0.874, hits10: 0.999, efficiency: 17.48, parameters: 50000}
  inductive_hits10:
    pathe: {fb15k237_v1: 0.847, fb15k237_v2: 0.961, fb15k237_v3: 0.954, fb15k237_v4: 0.959, wn18rr_v1: 0.576, wn18rr_v2: 0.594, wn18rr_v3: 0.651,
      wn18rr_v4: 0.562}
  ablations:
    fb15k237_no_aggregator: {mrr: 0.215}
    fb15k237_one_path: {mrr: 0.184}
    fb15k237_no_positions: {mrr: 0.191}
    codex_l_no_aggregator: {mrr: 0.132}
    codex_l_one_path: {mrr: 0.105}
    codex_l_no_positions: {mrr: 0.118}
  paths:
    fb15k237:
      mrr: {2: 0.1842, 4: 0.2017, 8: 0.2163, 16: 0.2146}
      hits1: {2: 0.115, 4: 0.1375, 8: 0.1458, 16: 0.1414}
      hits3: {2: 0.1979, 4: 0.2151, 8: 0.2359, 16: 0.2327}
      hits5: {2: 0.2478, 4: 0.2587, 8: 0.282, 16: 0.2872}
      hits10: {2: 0.3267, 4: 0.3285, 8: 0.3503, 16: 0.3621}
    codex_l:
      mrr: {2: 0.1053, 4: 0.1252, 8: 0.1416, 16: 0.1442}
      hits1: {2: 0.0634, 4: 0.0789, 8: 0.0952, 16: 0.0965}
      hits3: {2: 0.1106, 4: 0.1356, 8: 0.1528, 16: 0.1587}
      hits5: {2: 0.139, 4: 0.1685, 8: 0.1849, 16: 0.1933}
      hits10: {2: 0.1896, 4: 0.2165, 8: 0.2328, 16: 0.2396}

- source: the article's repository, King-s-Knowledge-Graph-Lab/structure-matters at commit f07f42a.
  structure:
    num_entities: {fb15k237: 14505, wn18rr: 40559, codex_l: 77951, yago3_10: 123143}
    num_relations: {fb15k237: 237, wn18rr: 11, codex_l: 69, yago3_10: 37}
    num_triples_train: {fb15k237: 272115, wn18rr: 86835, codex_l: 551193, yago3_10: 1079040}
    num_triples_valid: {fb15k237: 17526, wn18rr: 2824, codex_l: 30622, yago3_10: 4978}
    num_triples_test: {fb15k237: 20438, wn18rr: 2924, codex_l: 30622, yago3_10: 4982}
    num_triples_total: {fb15k237: 310079, wn18rr: 92583, codex_l: 612437, yago3_10: 1089000}
    density_typed: {fb15k237: 5.45718e-06, wn18rr: 4.79874e-06, codex_l: 1.31465e-06, yago3_10: 1.92316e-06}
    density_undirected: {fb15k237: 0.00201644, wn18rr: 8.73427e-05, codex_l: 0.000175977, yago3_10: 0.000102107}
    relations_per_entity: {fb15k237: 0.0163392, wn18rr: 0.00027121, codex_l: 0.000885171, yago3_10: 0.000300464}
    triples_per_entity: {fb15k237: 18.7601, wn18rr: 2.14096, codex_l: 7.07102, yago3_10: 8.7625}
    in_degree_mean: {fb15k237: 18.7601, wn18rr: 2.14096, codex_l: 7.07102, yago3_10: 8.7625}
    out_degree_mean: {fb15k237: 18.7601, wn18rr: 2.14096, codex_l: 7.07102, yago3_10: 8.7625}
    degree_mean: {fb15k237: 37.5202, wn18rr: 4.28191, codex_l: 14.142, yago3_10: 17.525}
    in_degree_median: {fb15k237: 8.0, wn18rr: 1.0, codex_l: 0.0, yago3_10: 0.0}
    out_degree_median: {fb15k237: 13.0, wn18rr: 2.0, codex_l: 6.0, yago3_10: 7.0}
    degree_median: {fb15k237: 22.0, wn18rr: 3.0, codex_l: 7.0, yago3_10: 10.0}
    degree_std: {fb15k237: 111.189, wn18rr: 8.04291, codex_l: 143.215, yago3_10: 183.809}
    degree_skewness: {fb15k237: 34.3895, wn18rr: 25.784, codex_l: 68.4488, yago3_10: 300.076}
    degree_kurtosis: {fb15k237: 1832.34, wn18rr: 1065.73, codex_l: 5836.38, yago3_10: 98846.6}
    degree_min: {fb15k237: 1, wn18rr: 1, codex_l: 1, yago3_10: 1}
    degree_max: {fb15k237: 7614, wn18rr: 482, codex_l: 16838, yago3_10: 61044}
    degree_share_le_1: {fb15k237: 0.0251637, wn18rr: 0.165265, codex_l: 7.69714e-05, yago3_10: 0.034667}
    degree_share_le_2: {fb15k237: 0.043778, wn18rr: 0.418649, codex_l: 0.0018858, yago3_10: 0.0956205}
    degree_share_le_3: {fb15k237: 0.066322, wn18rr: 0.629799, codex_l: 0.0160357, yago3_10: 0.153253}
    degree_share_le_5: {fb15k237: 0.111065, wn18rr: 0.806159, codex_l: 0.254006, yago3_10: 0.255695}
    degree_share_le_10: {fb15k237: 0.24688, wn18rr: 0.943391, codex_l: 0.75509, yago3_10: 0.509846}
    powerlaw_alpha: {fb15k237: 2.79918, wn18rr: 2.66915, codex_l: 1.99344, yago3_10: 2.91324}
    powerlaw_xmin: {fb15k237: 44.0, wn18rr: 27.0, codex_l: 66.0, yago3_10: 265.0}
    powerlaw_sigma: {fb15k237: 0.0313007, wn18rr: 0.0980156, codex_l: 0.0313997, yago3_10: 0.0703323}
    powerlaw_llr_lognormal: {fb15k237: -8.24194, wn18rr: 0.00182531, codex_l: -0.510446, yago3_10: -3.34027}
    powerlaw_p_lognormal: {fb15k237: 0.322154, wn18rr: 0.895474, codex_l: 0.531106, yago3_10: 0.521225}
    powerlaw_llr_exponential: {fb15k237: 1123.71, wn18rr: 60.1671, codex_l: 646.671, yago3_10: 243.337}
    powerlaw_p_exponential: {fb15k237: 1.31124e-11, wn18rr: 8.3481e-07, codex_l: 5.0115e-16, yago3_10: 0.165108}
    powerlaw_llr_stretched_exponential: {fb15k237: 25.9072, wn18rr: 1.3371, codex_l: 2.02139, yago3_10: 1.87091}
    powerlaw_p_stretched_exponential: {fb15k237: 7.33233e-05, wn18rr: 0.248416, codex_l: 0.488847, yago3_10: 0.881454}
    in_out_pearson: {fb15k237: 0.444265, wn18rr: 0.0774726, codex_l: 0.127227, yago3_10: -0.0144528}
    in_out_pearson_p: {fb15k237: 0.0, wn18rr: 4.88658e-55, codex_l: 1.33828e-278, yago3_10: 3.93738e-07}
    in_out_spearman: {fb15k237: 0.549379, wn18rr: 0.444333, codex_l: -0.345504, yago3_10: -0.631203}
    in_out_spearman_p: {fb15k237: 0.0, wn18rr: 0.0, codex_l: 0.0, yago3_10: 0.0}
    relation_entropy: {fb15k237: 6.55266, wn18rr: 2.23231, codex_l: 3.9945, yago3_10: 2.89652}
    relation_entropy_norm: {fb15k237: 0.830634, wn18rr: 0.645283, codex_l: 0.653922, yago3_10: 0.556012}
    relation_gini: {fb15k237: 0.67931, wn18rr: 0.666958, codex_l: 0.807039, yago3_10: 0.831861}
    relation_share_top_1: {fb15k237: 0.0587582, wn18rr: 0.400714, codex_l: 0.306773, yago3_10: 0.346403}
    relation_share_top_2: {fb15k237: 0.106139, wn18rr: 0.742915, codex_l: 0.416103, yago3_10: 0.643912}
    relation_share_top_3: {fb15k237: 0.150815, wn18rr: 0.828157, codex_l: 0.481378, yago3_10: 0.726089}
    relation_share_top_5: {fb15k237: 0.225927, wn18rr: 0.919503, codex_l: 0.598741, yago3_10: 0.829089}
    relation_share_top_10: {fb15k237: 0.363049, wn18rr: 0.999079, codex_l: 0.777827, yago3_10: 0.929397}
    rare_relations_1_permille: {fb15k237: 98, wn18rr: 1, codex_l: 27, yago3_10: 11}
    rare_relations_5_permille: {fb15k237: 191, wn18rr: 1, codex_l: 43, yago3_10: 22}
    rare_relations_10_permille: {fb15k237: 213, wn18rr: 2, codex_l: 48, yago3_10: 29}
    entity_relations_mean: {fb15k237: 9.56181, wn18rr: 1.83898, codex_l: 4.80145, yago3_10: 3.01338}
    entity_relations_median: {fb15k237: 9.0, wn18rr: 2.0, codex_l: 5.0, yago3_10: 3.0}
    entity_relations_std: {fb15k237: 6.32055, wn18rr: 0.62854, codex_l: 2.13995, yago3_10: 1.47199}
    entity_relations_min: {fb15k237: 1, wn18rr: 1, codex_l: 1, yago3_10: 1}
    entity_relations_max: {fb15k237: 53, wn18rr: 7, codex_l: 21, yago3_10: 17}
    entity_relations_norm: {fb15k237: 0.0403452, wn18rr: 0.16718, codex_l: 0.0695863, yago3_10: 0.0814428}
    context_distinct_fraction: {fb15k237: 0.921544, wn18rr: 0.081215, codex_l: 0.464818, yago3_10: 0.20075}
    context_unique_fraction: {fb15k237: 0.891486, wn18rr: 0.0537242, codex_l: 0.375492, yago3_10: 0.148007}
    context_class_max: {fb15k237: 67, wn18rr: 5448, codex_l: 614, yago3_10: 4306}
    context_class_mean: {fb15k237: 1.08514, wn18rr: 12.313, codex_l: 2.15138, yago3_10: 4.98131}
    context_class_entropy: {fb15k237: 13.5659, wn18rr: 6.97127, codex_l: 13.6432, yago3_10: 11.1164}
    context_class_max_fraction: {fb15k237: 0.0046191, wn18rr: 0.134323, codex_l: 0.00787674, yago3_10: 0.0349675}
    paths_per_entity_mean: {fb15k237: 7.89259, wn18rr: 7.8194, codex_l: 7.83121, yago3_10: 7.7442}
    paths_per_entity_median: {fb15k237: 8.0, wn18rr: 8.0, codex_l: 8.0, yago3_10: 8.0}
    paths_per_entity_std: {fb15k237: 0.836213, wn18rr: 1.04376, codex_l: 0.721802, yago3_10: 1.18221}
    path_coverage_1: {fb15k237: 1.0, wn18rr: 1.0, codex_l: 1.0, yago3_10: 1.0}
    path_coverage_2: {fb15k237: 0.987659, wn18rr: 0.985725, codex_l: 0.999936, yago3_10: 0.986715}
    path_coverage_4: {fb15k237: 0.984833, wn18rr: 0.97421, codex_l: 0.995407, yago3_10: 0.965901}
    path_coverage_8: {fb15k237: 0.98304, wn18rr: 0.967825, codex_l: 0.936948, yago3_10: 0.947614}
    path_nodes_mean: {fb15k237: 8.62111, wn18rr: 12.9957, codex_l: 3.24079, yago3_10: 5.27919}
    path_nodes_median: {fb15k237: 7.0, wn18rr: 14.0, codex_l: 2.0, yago3_10: 4.0}
    path_sequences_mean: {fb15k237: 7.60048, wn18rr: 7.55608, codex_l: 5.77052, yago3_10: 5.91118}
    path_relations_mean: {fb15k237: 28.7995, wn18rr: 5.46981, codex_l: 7.79273, yago3_10: 7.3071}
    reach_within_2: {fb15k237: 0.061, wn18rr: 0.0002, codex_l: 0.0014, yago3_10: 0.0007}
    reach_within_3: {fb15k237: 0.2812, wn18rr: 0.0003, codex_l: 0.0066, yago3_10: 0.0021}
    reach_within_5: {fb15k237: 0.7145, wn18rr: 0.002, codex_l: 0.0139, yago3_10: 0.0133}
    reach_within_10: {fb15k237: 0.7825, wn18rr: 0.0658, codex_l: 0.0188, yago3_10: 0.0543}
    num_components: {fb15k237: 5, wn18rr: 46, codex_l: 2, yago3_10: 12}
    lcc_size: {fb15k237: 14496, wn18rr: 40442, codex_l: 77940, yago3_10: 123111}
    lcc_fraction: {fb15k237: 0.99938, wn18rr: 0.997115, codex_l: 0.999859, yago3_10: 0.99974}
    num_scc: {fb15k237: 2816, wn18rr: 23105, codex_l: 73863, yago3_10: 111006}
    lscc_size: {fb15k237: 11620, wn18rr: 14260, codex_l: 1771, yago3_10: 7006}
    lscc_fraction: {fb15k237: 0.801103, wn18rr: 0.351587, codex_l: 0.0227194, yago3_10: 0.0568932}
    diameter_lower_bound: {fb15k237: 7, wn18rr: 18, codex_l: 7, yago3_10: 9}
    distance_mean: {fb15k237: 2.8424, wn18rr: 7.6597, codex_l: 3.0969, yago3_10: 3.3568}
    distance_std: {fb15k237: 0.736995, wn18rr: 1.62926, codex_l: 0.709303, yago3_10: 1.05465}
    clustering_mean: {fb15k237: 0.190437, wn18rr: 0.0618191, codex_l: 0.0897086, yago3_10: 0.125989}
    transitivity: {fb15k237: 0.0163975, wn18rr: 0.00949668, codex_l: 0.000768455, yago3_10: 0.00036621}
    reciprocity_untyped: {fb15k237: 0.315606, wn18rr: 0.343836, codex_l: 0.0284147, yago3_10: 0.0352332}
    reciprocity_typed: {fb15k237: 0.130816, wn18rr: 0.341625, codex_l: 0.0264517, yago3_10: 0.0296375}
    reciprocity_pairs: {fb15k237: 0.277181, wn18rr: 0.343311, codex_l: 0.027759, yago3_10: 0.0464848}
    assortativity: {fb15k237: -0.0991054, wn18rr: -0.0814554, codex_l: -0.177373, yago3_10: -0.0474877}
    relation_degree_mean: {fb15k237: 70.5232, wn18rr: 5.63528, codex_l: 42.3002, yago3_10: 44.4819}
    relation_degree_std: {fb15k237: 57.5854, wn18rr: 1.38543, codex_l: 64.6191, yago3_10: 55.1087}
    cooccurrence_mean: {fb15k237: 31.5908, wn18rr: 714.545, codex_l: 379.32, yago3_10: 761.216}
    cooccurrence_entropy: {fb15k237: 11.3126, wn18rr: 3.31475, codex_l: 7.39394, yago3_10: 5.95765}
    relation_graph_density: {fb15k237: 0.321033, wn18rr: 0.872727, codex_l: 0.563086, yago3_10: 0.725225}
    relation_reciprocity_mean: {fb15k237: 0.268528, wn18rr: 0.316224, codex_l: 0.0805185, yago3_10: 0.129886}
    relation_reciprocity_std: {fb15k237: 0.352177, wn18rr: 0.419835, codex_l: 0.214685, yago3_10: 0.263081}
    degree_entropy: {fb15k237: 6.4186, wn18rr: 3.19363, codex_l: 4.0466, yago3_10: 5.06119}
    entropy_tail_given_relation: {fb15k237: 6.98518, wn18rr: 12.1269, codex_l: 7.02462, yago3_10: 10.6602}
    entropy_head_given_relation: {fb15k237: 8.6505, wn18rr: 13.3187, codex_l: 14.0081, yago3_10: 14.6276}
    entropy_relation_given_pair: {fb15k237: 0.19835, wn18rr: 0.00251051, codex_l: 0.0329265, yago3_10: 0.531165}
    multiplicity_mean: {fb15k237: 1.1051, wn18rr: 1.00126, codex_l: 1.01665, yago3_10: 1.36139}
    multiplicity_max: {fb15k237: 7, wn18rr: 2, codex_l: 4, yago3_10: 4}
    multiplicity_share_multi: {fb15k237: 0.0947668, wn18rr: 0.00125683, codex_l: 0.0164138, yago3_10: 0.360933}
    metapaths_2_count: {fb15k237: 6407, wn18rr: 95, codex_l: 1022, yago3_10: 386}
    metapaths_2_ratio: {fb15k237: 0.114066, wn18rr: 0.785124, codex_l: 0.214661, yago3_10: 0.281958}
    metapaths_3_count: {fb15k237: 13359, wn18rr: 352, codex_l: 1269, yago3_10: 606}
    metapaths_3_ratio: {fb15k237: 0.00100353, wn18rr: 0.264463, codex_l: 0.00386291, yago3_10: 0.0119638}
    symmetry_mean: {fb15k237: 0.0999958, wn18rr: 0.311522, codex_l: 0.0565902, yago3_10: 0.0848194}
  inductive_structure:
    entity_overlap: {fb15k237_v1: 0, fb15k237_v2: 0, fb15k237_v3: 0, fb15k237_v4: 0, wn18rr_v1: 0, wn18rr_v2: 0, wn18rr_v3: 8, wn18rr_v4: 0}
    entity_overlap_of_train: {fb15k237_v1: 0.0, fb15k237_v2: 0.0, fb15k237_v3: 0.0, fb15k237_v4: 0.0, wn18rr_v1: 0.0, wn18rr_v2: 0.0, wn18rr_v3: 0.000662361,
      wn18rr_v4: 0.0}
    entity_overlap_of_inference: {fb15k237_v1: 0.0, fb15k237_v2: 0.0, fb15k237_v3: 0.0, fb15k237_v4: 0.0, wn18rr_v1: 0.0, wn18rr_v2: 0.0, wn18rr_v3: 0.00157356,
      wn18rr_v4: 0.0}
    relation_overlap: {fb15k237_v1: 180, fb15k237_v2: 200, fb15k237_v3: 215, fb15k237_v4: 219, wn18rr_v1: 9, wn18rr_v2: 10, wn18rr_v3: 11, wn18rr_v4: 9}
    relation_overlap_of_inference: {fb15k237_v1: 1.0, fb15k237_v2: 1.0, fb15k237_v3: 1.0, fb15k237_v4: 1.0, wn18rr_v1: 1.0, wn18rr_v2: 1.0, wn18rr_v3: 1.0,
      wn18rr_v4: 1.0}
    inference_only_relations: {fb15k237_v1: 0, fb15k237_v2: 0, fb15k237_v3: 0, fb15k237_v4: 0, wn18rr_v1: 0, wn18rr_v2: 0, wn18rr_v3: 0, wn18rr_v4: 0}
    train_num_entities: {fb15k237_v1: 1594, fb15k237_v2: 2608, fb15k237_v3: 3668, fb15k237_v4: 4707, wn18rr_v1: 2746, wn18rr_v2: 6954, wn18rr_v3: 12078,
      wn18rr_v4: 3861}
    inference_num_entities: {fb15k237_v1: 1093, fb15k237_v2: 1660, fb15k237_v3: 2501, fb15k237_v4: 3051, wn18rr_v1: 922, wn18rr_v2: 2757, wn18rr_v3: 5084,
      wn18rr_v4: 7084}
    train_num_relations: {fb15k237_v1: 180, fb15k237_v2: 200, fb15k237_v3: 215, fb15k237_v4: 219, wn18rr_v1: 9, wn18rr_v2: 10, wn18rr_v3: 11,
      wn18rr_v4: 9}
    inference_num_relations: {fb15k237_v1: 180, fb15k237_v2: 200, fb15k237_v3: 215, fb15k237_v4: 219, wn18rr_v1: 9, wn18rr_v2: 10, wn18rr_v3: 11,
      wn18rr_v4: 9}
    train_num_triples: {fb15k237_v1: 4245, fb15k237_v2: 9739, fb15k237_v3: 17986, fb15k237_v4: 27203, wn18rr_v1: 5410, wn18rr_v2: 15262, wn18rr_v3: 25901,
      wn18rr_v4: 7940}
    inference_num_triples: {fb15k237_v1: 1993, fb15k237_v2: 4145, fb15k237_v3: 7406, fb15k237_v4: 11714, wn18rr_v1: 1618, wn18rr_v2: 4011, wn18rr_v3: 6327,
      wn18rr_v4: 12334}
    train_degree_mean: {fb15k237_v1: 5.32622, fb15k237_v2: 7.46856, fb15k237_v3: 9.80698, fb15k237_v4: 11.5585, wn18rr_v1: 3.94028, wn18rr_v2: 4.38942,
      wn18rr_v3: 4.28896, wn18rr_v4: 4.11292}
    inference_degree_mean: {fb15k237_v1: 3.64684, fb15k237_v2: 4.99398, fb15k237_v3: 5.92243, fb15k237_v4: 7.67879, wn18rr_v1: 3.50976, wn18rr_v2: 2.90968,
      wn18rr_v3: 2.48899, wn18rr_v4: 3.48221}
    inference_context_distinct_fraction: {fb15k237_v1: 0.688015, fb15k237_v2: 0.74759, fb15k237_v3: 0.773291, fb15k237_v4: 0.815798, wn18rr_v1: 0.238612,
      wn18rr_v2: 0.157417, wn18rr_v3: 0.0989378, wn18rr_v4: 0.122812}
    inference_context_unique_fraction: {fb15k237_v1: 0.583715, fb15k237_v2: 0.660241, fb15k237_v3: 0.697721, fb15k237_v4: 0.750246, wn18rr_v1: 0.149675,
      wn18rr_v2: 0.100472, wn18rr_v3: 0.0586153, wn18rr_v4: 0.0753811}
    train_context_distinct_fraction: {fb15k237_v1: 0.735257, fb15k237_v2: 0.799463, fb15k237_v3: 0.826063, fb15k237_v4: 0.841725, wn18rr_v1: 0.205754,
      wn18rr_v2: 0.15847, wn18rr_v3: 0.131727, wn18rr_v4: 0.17871}
    train_context_unique_fraction: {fb15k237_v1: 0.640527, fb15k237_v2: 0.733512, fb15k237_v3: 0.770174, fb15k237_v4: 0.786488, wn18rr_v1: 0.136562,
      wn18rr_v2: 0.1021, wn18rr_v3: 0.081636, wn18rr_v4: 0.109557}
    degree_ratio: {fb15k237_v1: 0.6847, fb15k237_v2: 0.6687, fb15k237_v3: 0.6039, fb15k237_v4: 0.6643, wn18rr_v1: 0.8907, wn18rr_v2: 0.6629, wn18rr_v3: 0.5803,
      wn18rr_v4: 0.8467}
    train_relation_entropy_norm: {fb15k237_v1: 0.7924, fb15k237_v2: 0.8051, fb15k237_v3: 0.8251, fb15k237_v4: 0.823, wn18rr_v1: 0.5036, wn18rr_v2: 0.4641,
      wn18rr_v3: 0.5097, wn18rr_v4: 0.5151}
    inference_relation_entropy_norm: {fb15k237_v1: 0.7993, fb15k237_v2: 0.802, fb15k237_v3: 0.7797, fb15k237_v4: 0.801, wn18rr_v1: 0.4223, wn18rr_v2: 0.5112,
      wn18rr_v3: 0.7659, wn18rr_v4: 0.4731}
  links_seen:
    fb15k237:
      complex: {mrr: 0.3476}
      popularity: {mrr: 0.2349}
    wn18rr:
      complex: {mrr: 0.509}
      popularity: {mrr: 0.0257}
    codex_l:
      complex: {mrr: 0.2939}
      popularity: {mrr: 0.1135}
    yago3_10:
      complex: {mrr: 0.5525}
      popularity: {mrr: 0.0474}
  ablations:
    fb15k237_no_aggregator: {hits10: 0.358}
    fb15k237_one_path: {hits10: 0.3267}
    fb15k237_no_positions: {hits10: 0.3185}
    codex_l_no_aggregator: {hits10: 0.23}
    codex_l_one_path: {hits10: 0.1879}
    codex_l_no_positions: {hits10: 0.2039}
  ceiling:
    num_context_classes: {fb15k237: 13367, wn18rr: 3294, codex_l: 36233, yago3_10: 24721}
    share_k_is_1: {fb15k237: 0.986569, wn18rr: 0.241279, codex_l: 0.6905, yago3_10: 0.43888}
    k_median: {fb15k237: 1.0, wn18rr: 26.0, codex_l: 1.0, yago3_10: 3.0}
    ceiling_mrr_random: {fb15k237: 0.994789, wn18rr: 0.376052, codex_l: 0.801211, yago3_10: 0.550232}
    ceiling_mrr_realistic: {fb15k237: 0.993521, wn18rr: 0.337232, codex_l: 0.775142, yago3_10: 0.518906}
    ceiling_hits10: {fb15k237: 0.999295, wn18rr: 0.513785, codex_l: 0.904053, yago3_10: 0.66068}
    ceiling_mrr_random_tail: {fb15k237: 0.995564, wn18rr: 0.434164, codex_l: 0.916898, yago3_10: 0.821169}
    ceiling_mrr_random_head: {fb15k237: 0.994014, wn18rr: 0.317939, codex_l: 0.685524, yago3_10: 0.279296}
  degree:
    fb15k237:
      overall: {queries: 40876, pathe: 0.22, complex: 0.3476, popularity: 0.2349, pathe_hits10: 0.3533, pathe_retained: 0.63}
      1-2: {queries: 160, pathe: 0.0194031, complex: 0.0556549, popularity: 0.00473673, pathe_hits10: 0.0375}
      3-5: {queries: 457, pathe: 0.0568525, complex: 0.14385, popularity: 0.012163, pathe_hits10: 0.1007}
      6-10: {queries: 1413, pathe: 0.0718002, complex: 0.149411, popularity: 0.0202054, pathe_hits10: 0.1274}
      11-20: {queries: 3974, pathe: 0.0635808, complex: 0.165571, popularity: 0.0452481, pathe_hits10: 0.1185}
      21-50: {queries: 13300, pathe: 0.0652185, complex: 0.17783, popularity: 0.0598078, pathe_hits10: 0.1266}
      51-100: {queries: 7935, pathe: 0.130155, complex: 0.272971, popularity: 0.144069, pathe_hits10: 0.2576}
      '>100': {queries: 13637, pathe: 0.491953, complex: 0.640345, popularity: 0.546344, pathe_hits10: 0.734}
    wn18rr:
      overall: {queries: 5848, pathe: 0.0689, complex: 0.509, popularity: 0.0257, pathe_hits10: 0.1238, pathe_retained: 0.14}
      1-2: {queries: 1633, pathe: 0.0320206, complex: 0.322122, popularity: 6.68868e-05, pathe_hits10: 0.0484}
      3-5: {queries: 1565, pathe: 0.0512966, complex: 0.54758, popularity: 0.00057584, pathe_hits10: 0.1073}
      6-10: {queries: 1200, pathe: 0.0759006, complex: 0.631254, popularity: 0.00176123, pathe_hits10: 0.1308}
      11-20: {queries: 750, pathe: 0.0804756, complex: 0.610728, popularity: 0.00449753, pathe_hits10: 0.152}
      21-50: {queries: 339, pathe: 0.0755913, complex: 0.484514, popularity: 0.0334554, pathe_hits10: 0.1652}
      51-100: {queries: 115, pathe: 0.103969, complex: 0.528952, popularity: 0.107687, pathe_hits10: 0.2261}
      '>100': {queries: 246, pathe: 0.330613, complex: 0.622336, popularity: 0.487777, pathe_hits10: 0.5041}
    codex_l:
      overall: {queries: 61244, pathe: 0.1475, complex: 0.2939, popularity: 0.1135, pathe_hits10: 0.2425, pathe_retained: 0.5}
      1-2: {queries: 229, pathe: 0.0067483, complex: 0.0270316, popularity: 0.000164168, pathe_hits10: 0.0131}
      3-5: {queries: 8603, pathe: 0.0114802, complex: 0.0432151, popularity: 0.00061534, pathe_hits10: 0.0209}
      6-10: {queries: 14611, pathe: 0.0109735, complex: 0.0696198, popularity: 0.00160241, pathe_hits10: 0.0214}
      11-20: {queries: 9531, pathe: 0.014228, complex: 0.129692, popularity: 0.00458934, pathe_hits10: 0.0264}
      21-50: {queries: 4708, pathe: 0.0413748, complex: 0.212384, popularity: 0.023463, pathe_hits10: 0.0898}
      51-100: {queries: 2289, pathe: 0.10267, complex: 0.338971, popularity: 0.0443853, pathe_hits10: 0.2285}
      '>100': {queries: 21273, pathe: 0.385959, complex: 0.638825, popularity: 0.313312, pathe_hits10: 0.6184}
    yago3_10:
      overall: {queries: 9964, pathe: 0.0606, complex: 0.5525, popularity: 0.0474, pathe_hits10: 0.0927, pathe_retained: 0.11}
      1-2: {queries: 175, pathe: 0.00102563, complex: 0.050107, popularity: 8.24686e-05, pathe_hits10: 0.0}
      3-5: {queries: 453, pathe: 0.00548208, complex: 0.161215, popularity: 0.000277294, pathe_hits10: 0.0088}
      6-10: {queries: 1448, pathe: 0.00720838, complex: 0.257876, popularity: 0.000598953, pathe_hits10: 0.009}
      11-20: {queries: 2605, pathe: 0.00472521, complex: 0.482871, popularity: 0.00140923, pathe_hits10: 0.0069}
      21-50: {queries: 1584, pathe: 0.0144383, complex: 0.538557, popularity: 0.00476154, pathe_hits10: 0.0303}
      51-100: {queries: 549, pathe: 0.0382486, complex: 0.627743, popularity: 0.0116202, pathe_hits10: 0.0965}
      '>100': {queries: 3150, pathe: 0.169552, complex: 0.823705, popularity: 0.144077, pathe_hits10: 0.2502}
  spearman_with_rank:
    pathe:
      answer_degree: {fb15k237: -0.619, wn18rr: -0.424, codex_l: -0.741, yago3_10: -0.555}
      answer_types: {fb15k237: 0.257, wn18rr: -0.371, codex_l: 0.221, yago3_10: 0.176}
      k: {fb15k237: 0.056, wn18rr: 0.388, codex_l: 0.433, yago3_10: 0.619}
      anchor_degree: {fb15k237: 0.238, wn18rr: 0.204, codex_l: 0.57, yago3_10: 0.469}
      relation_frequency: {fb15k237: 0.103, wn18rr: 0.234, codex_l: 0.068, yago3_10: 0.198}
      k_given_degree: {fb15k237: -0.071, wn18rr: 0.105, codex_l: -0.107, yago3_10: 0.409}
      types_given_degree: {fb15k237: 0.386, wn18rr: -0.081, codex_l: 0.316, yago3_10: 0.073}
      degree_given_k_types: {fb15k237: -0.657, wn18rr: -0.129, codex_l: -0.656, yago3_10: -0.238}
  standardised_ols:
    pathe:
      answer_degree: {fb15k237: -0.674, wn18rr: -0.202, codex_l: -0.763, yago3_10: -0.576}
      answer_types: {fb15k237: 0.279, wn18rr: -0.105, codex_l: 0.165, yago3_10: 0.014}
      k: {fb15k237: 0.01, wn18rr: 0.156, codex_l: 0.065, yago3_10: 0.113}
      anchor_degree: {fb15k237: -0.036, wn18rr: 0.097, codex_l: 0.06, yago3_10: 0.155}
      relation_frequency: {fb15k237: 0.179, wn18rr: 0.046, codex_l: 0.228, yago3_10: 0.235}
      r2: {fb15k237: 0.515, wn18rr: 0.201, codex_l: 0.687, yago3_10: 0.561}
  reweighted_mrr:
    pathe:
      fb15k237: {fb15k237: 0.22, wn18rr: 0.0706, codex_l: 0.2158, yago3_10: 0.203}
      wn18rr: {fb15k237: 0.1662, wn18rr: 0.0689, codex_l: 0.1625, yago3_10: 0.1572}
      codex_l: {fb15k237: 0.1641, wn18rr: 0.0297, codex_l: 0.1475, yago3_10: 0.1402}
      yago3_10: {fb15k237: 0.0695, wn18rr: 0.0126, codex_l: 0.0647, yago3_10: 0.0606}
  pooled_regression:
    pathe:
      graph_only: {r2: 0.1012, wn18rr: 2.659, codex_l: 1.853, yago3_10: 2.82}
      graph_and_degree: {r2: 0.5727, wn18rr: 0.215, codex_l: 1.617, yago3_10: 2.329}
      graph_and_all_covariates: {r2: 0.6488, wn18rr: -0.045, codex_l: 0.903, yago3_10: 1.017}
  inductive_correlations:
    pathe:
      inference_num_relations:
        pooled: {pearson: 0.9843, spearman: 0.9222, kendall: 0.8365}
        fb15k237: {spearman: 0.4, kendall: 0.3333}
        wn18rr: {spearman: 0.9487, kendall: 0.9129}
      inference_num_entities:
        pooled: {pearson: -0.4178, spearman: -0.2143, kendall: -0.1429}
        fb15k237: {spearman: 0.4, kendall: 0.3333}
        wn18rr: {spearman: -0.2, kendall: 0.0}
      inference_num_triples:
        pooled: {pearson: 0.1005, spearman: 0.0952, kendall: 0.1429}
        fb15k237: {spearman: 0.4, kendall: 0.3333}
        wn18rr: {spearman: -0.2, kendall: 0.0}
      inference_degree_mean:
        pooled: {pearson: 0.7992, spearman: 0.7143, kendall: 0.5}
        fb15k237: {spearman: 0.4, kendall: 0.3333}
        wn18rr: {spearman: -0.8, kendall: -0.6667}
      inference_context_distinct_fraction:
        pooled: {pearson: 0.9666, spearman: 0.7619, kendall: 0.5714}
        fb15k237: {spearman: 0.4, kendall: 0.3333}
        wn18rr: {spearman: -0.4, kendall: -0.3333}
      inference_context_unique_fraction:
        pooled: {pearson: 0.9749, spearman: 0.7619, kendall: 0.5714}
        fb15k237: {spearman: 0.4, kendall: 0.3333}
        wn18rr: {spearman: -0.4, kendall: -0.3333}
  hyperparameters:
    fb15k237: {model.paths_per_entity: 4, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1, model.dim_feedforward: 256,
      model.dropout: 0.1, model.ent_aggregation: transformer, model.num_agg_layers: 1, model.num_agg_heads: 1, model.label_smoothing: 0.0, model.num_negatives: 99,
      model.walks_per_entity: 20, model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false,
      train.batch_size: 160, train.learning_rate: 0.001, train.patience: 5, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    wn18rr: {model.paths_per_entity: 2, model.node_projector: GCN, model.embedding_dim: 128, model.nhead: 4, model.num_encoder_layers: 2, model.dim_feedforward: 256,
      model.dropout: 0.1, model.ent_aggregation: transformer, model.num_agg_layers: 2, model.num_agg_heads: 1, model.label_smoothing: 0.0, model.num_negatives: 99,
      model.walks_per_entity: 20, model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.0, model.context_heads: 0, model.class_weights: false,
      train.batch_size: 320, train.learning_rate: 0.001, train.patience: 10, train.seed: 46, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    codex_l: {model.paths_per_entity: 4, model.node_projector: dummy, model.embedding_dim: 128, model.nhead: 2, model.num_encoder_layers: 2, model.dim_feedforward: 256,
      model.dropout: 0.1, model.ent_aggregation: transformer, model.num_agg_layers: 2, model.num_agg_heads: 1, model.label_smoothing: 0.0, model.num_negatives: 99,
      model.walks_per_entity: 20, model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false,
      train.batch_size: 320, train.learning_rate: 0.001, train.patience: 5, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    yago3_10: {model.paths_per_entity: 2, model.node_projector: GCN, model.embedding_dim: 64, model.nhead: 4, model.num_encoder_layers: 2, model.dim_feedforward: 256,
      model.dropout: 0.1, model.ent_aggregation: transformer, model.num_agg_layers: 2, model.num_agg_heads: 1, model.label_smoothing: 0.0, model.num_negatives: 99,
      model.walks_per_entity: 20, model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.0, model.context_heads: 0, model.class_weights: false,
      train.batch_size: 160, train.learning_rate: 0.001, train.patience: 10, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    relations_fb15k237: {model.paths_per_entity: 2, model.node_projector: GCN, model.embedding_dim: 64, model.nhead: 4, model.num_encoder_layers: 1,
      model.dim_feedforward: 128, model.dropout: 0.2, model.ent_aggregation: avg, model.label_smoothing: 0.1, model.num_negatives: 0, model.walks_per_entity: 20,
      model.walk_steps: 20, model.loss: ce, model.count_dropout: 0.0, model.context_heads: 0, model.class_weights: false, train.batch_size: 4096,
      train.learning_rate: 0.001, train.patience: 10, train.seed: 46, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    relations_wn18rr: {model.paths_per_entity: 2, model.node_projector: GCN, model.embedding_dim: 32, model.nhead: 4, model.num_encoder_layers: 2,
      model.dim_feedforward: 128, model.dropout: 0.1, model.ent_aggregation: transformer, model.num_agg_layers: 1, model.num_agg_heads: 1, model.label_smoothing: 0.01,
      model.num_negatives: 0, model.walks_per_entity: 20, model.walk_steps: 20, model.loss: ce, model.count_dropout: 0.0, model.context_heads: 0,
      model.class_weights: false, train.batch_size: 4096, train.learning_rate: 0.001, train.patience: 10, train.seed: 46, train.clip_norm: 1.0,
      train.weight_decay: 0.0, train.warmup_steps: 0}
    fb15k237_v1: {model.paths_per_entity: 1, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1,
      model.dim_feedforward: 256, model.dropout: 0.1, model.ent_aggregation: avg, model.label_smoothing: 0.0, model.num_negatives: 299, model.walks_per_entity: 20,
      model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false, train.batch_size: 12,
      train.learning_rate: 0.001, train.patience: 5, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    fb15k237_v2: {model.paths_per_entity: 1, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1,
      model.dim_feedforward: 256, model.dropout: 0.1, model.ent_aggregation: avg, model.label_smoothing: 0.0, model.num_negatives: 99, model.walks_per_entity: 20,
      model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false, train.batch_size: 40,
      train.learning_rate: 0.001, train.patience: 10, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    fb15k237_v3: {model.paths_per_entity: 1, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1,
      model.dim_feedforward: 256, model.dropout: 0.1, model.ent_aggregation: avg, model.label_smoothing: 0.0, model.num_negatives: 99, model.walks_per_entity: 20,
      model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false, train.batch_size: 40,
      train.learning_rate: 0.001, train.patience: 10, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    fb15k237_v4: {model.paths_per_entity: 1, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1,
      model.dim_feedforward: 256, model.dropout: 0.1, model.ent_aggregation: avg, model.label_smoothing: 0.0, model.num_negatives: 99, model.walks_per_entity: 20,
      model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false, train.batch_size: 40,
      train.learning_rate: 0.001, train.patience: 10, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    wn18rr_v1: {model.paths_per_entity: 1, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1,
      model.dim_feedforward: 256, model.dropout: 0.1, model.ent_aggregation: avg, model.label_smoothing: 0.0, model.num_negatives: 99, model.walks_per_entity: 20,
      model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false, train.batch_size: 40,
      train.learning_rate: 0.001, train.patience: 10, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    wn18rr_v2: {model.paths_per_entity: 1, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1,
      model.dim_feedforward: 256, model.dropout: 0.1, model.ent_aggregation: avg, model.label_smoothing: 0.0, model.num_negatives: 99, model.walks_per_entity: 20,
      model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false, train.batch_size: 40,
      train.learning_rate: 0.001, train.patience: 10, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    wn18rr_v3: {model.paths_per_entity: 1, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1,
      model.dim_feedforward: 256, model.dropout: 0.1, model.ent_aggregation: avg, model.label_smoothing: 0.0, model.num_negatives: 99, model.walks_per_entity: 20,
      model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false, train.batch_size: 40,
      train.learning_rate: 0.001, train.patience: 10, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}
    wn18rr_v4: {model.paths_per_entity: 1, model.node_projector: dummy, model.embedding_dim: 64, model.nhead: 2, model.num_encoder_layers: 1,
      model.dim_feedforward: 256, model.dropout: 0.1, model.ent_aggregation: avg, model.label_smoothing: 0.0, model.num_negatives: 99, model.walks_per_entity: 20,
      model.walk_steps: 10, model.loss: ce, model.count_dropout: 0.5, model.context_heads: 0, model.class_weights: false, train.batch_size: 40,
      train.learning_rate: 0.001, train.patience: 10, train.seed: 7, train.clip_norm: 1.0, train.weight_decay: 0.0, train.warmup_steps: 0}

- source: 'the article''s repository, with n = 4: FB15k-237, WN18RR, CoDEx-L and YAGO3-10.'
  correlations:
    pathe:
      num_relations:
        link_mrr: {pearson: 0.9347, spearman: 0.8, kendall: 0.6667}
        link_hits10: {pearson: 0.9179, spearman: 0.8, kendall: 0.6667}
        link_efficiency: {pearson: 0.9847, spearman: 0.8, kendall: 0.6667}
      relations_per_entity:
        link_mrr: {pearson: 0.8742, spearman: 0.8, kendall: 0.6667}
        link_hits10: {pearson: 0.8603, spearman: 0.8, kendall: 0.6667}
        link_efficiency: {pearson: 0.9898, spearman: 0.8, kendall: 0.6667}
      triples_per_entity:
        link_mrr: {pearson: 0.8207, spearman: 0.4, kendall: 0.3333}
        link_hits10: {pearson: 0.7869, spearman: 0.4, kendall: 0.3333}
        link_efficiency: {pearson: 0.965, spearman: 1.0, kendall: 1.0}
      degree_mean:
        link_mrr: {pearson: 0.8207, spearman: 0.4, kendall: 0.3333}
        link_hits10: {pearson: 0.7869, spearman: 0.4, kendall: 0.3333}
        link_efficiency: {pearson: 0.965, spearman: 1.0, kendall: 1.0}
      degree_median:
        link_mrr: {pearson: 0.7995, spearman: 0.4, kendall: 0.3333}
        link_hits10: {pearson: 0.7664, spearman: 0.4, kendall: 0.3333}
        link_efficiency: {pearson: 0.9775, spearman: 1.0, kendall: 1.0}
      degree_skewness:
        link_mrr: {pearson: -0.5394, spearman: -0.4, kendall: -0.3333}
        link_hits10: {pearson: -0.5886, spearman: -0.4, kendall: -0.3333}
        link_efficiency: {pearson: -0.2588, spearman: 0.4, kendall: 0.3333}
      degree_share_le_5:
        link_mrr: {pearson: -0.6381, spearman: -0.8, kendall: -0.6667}
        link_hits10: {pearson: -0.5946, spearman: -0.8, kendall: -0.6667}
        link_efficiency: {pearson: -0.6487, spearman: -0.8, kendall: -0.6667}
      relation_entropy:
        link_mrr: {pearson: 0.9665, spearman: 0.8, kendall: 0.6667}
        link_hits10: {pearson: 0.9502, spearman: 0.8, kendall: 0.6667}
        link_efficiency: {pearson: 0.9479, spearman: 0.8, kendall: 0.6667}
      relation_entropy_norm:
        link_mrr: {pearson: 0.9187, spearman: 1.0, kendall: 1.0}
        link_hits10: {pearson: 0.9269, spearman: 1.0, kendall: 1.0}
        link_efficiency: {pearson: 0.8756, spearman: 0.4, kendall: 0.3333}
      relation_gini:
        link_mrr: {pearson: -0.3248, spearman: -0.4, kendall: -0.3333}
        link_hits10: {pearson: -0.3581, spearman: -0.4, kendall: -0.3333}
        link_efficiency: {pearson: -0.3923, spearman: 0.4, kendall: 0.3333}
      relation_share_top_2:
        link_mrr: {pearson: -0.9798, spearman: -0.8, kendall: -0.6667}
        link_hits10: {pearson: -0.9658, spearman: -0.8, kendall: -0.6667}
        link_efficiency: {pearson: -0.9038, spearman: -0.8, kendall: -0.6667}
      entity_relations_mean:
        link_mrr: {pearson: 0.9618, spearman: 0.8, kendall: 0.6667}
        link_hits10: {pearson: 0.9451, spearman: 0.8, kendall: 0.6667}
        link_efficiency: {pearson: 0.9562, spearman: 0.8, kendall: 0.6667}
      context_unique_fraction:
        link_mrr: {pearson: 0.9712, spearman: 0.8, kendall: 0.6667}
        link_hits10: {pearson: 0.957, spearman: 0.8, kendall: 0.6667}
        link_efficiency: {pearson: 0.9505, spearman: 0.8, kendall: 0.6667}
      context_class_max:
        link_mrr: {pearson: -0.9215, spearman: -0.8, kendall: -0.6667}
        link_hits10: {pearson: -0.9134, spearman: -0.8, kendall: -0.6667}
        link_efficiency: {pearson: -0.6819, spearman: -0.8, kendall: -0.6667}
      context_class_mean:
        link_mrr: {pearson: -0.7376, spearman: -0.8, kendall: -0.6667}
        link_hits10: {pearson: -0.7048, spearman: -0.8, kendall: -0.6667}
        link_efficiency: {pearson: -0.6355, spearman: -0.8, kendall: -0.6667}
      paths_per_entity_mean:
        link_mrr: {pearson: 0.8851, spearman: 1.0, kendall: 1.0}
        link_hits10: {pearson: 0.9086, spearman: 1.0, kendall: 1.0}
        link_efficiency: {pearson: 0.7081, spearman: 0.4, kendall: 0.3333}
      path_nodes_mean:
        link_mrr: {pearson: -0.1521, spearman: 0.0, kendall: 0.0}
        link_hits10: {pearson: -0.1216, spearman: 0.0, kendall: 0.0}
        link_efficiency: {pearson: 0.0367, spearman: -0.2, kendall: 0.0}
      path_sequences_mean:
        link_mrr: {pearson: 0.3079, spearman: 0.4, kendall: 0.3333}
        link_hits10: {pearson: 0.3312, spearman: 0.4, kendall: 0.3333}
        link_efficiency: {pearson: 0.471, spearman: 0.4, kendall: 0.3333}
      path_relations_mean:
        link_mrr: {pearson: 0.8804, spearman: 0.8, kendall: 0.6667}
        link_hits10: {pearson: 0.8631, spearman: 0.8, kendall: 0.6667}
        link_efficiency: {pearson: 0.9969, spearman: 0.8, kendall: 0.6667}
      lcc_fraction:
        link_mrr: {pearson: 0.3849, spearman: 0.0, kendall: 0.0}
        link_hits10: {pearson: 0.3421, spearman: 0.0, kendall: 0.0}
        link_efficiency: {pearson: 0.3219, spearman: 0.2, kendall: 0.0}
      clustering_mean:
        link_mrr: {pearson: 0.7128, spearman: 0.4, kendall: 0.3333}
        link_hits10: {pearson: 0.6725, spearman: 0.4, kendall: 0.3333}
        link_efficiency: {pearson: 0.9377, spearman: 1.0, kendall: 1.0}
      transitivity:
        link_mrr: {pearson: 0.6096, spearman: 0.8, kendall: 0.6667}
        link_hits10: {pearson: 0.6218, spearman: 0.8, kendall: 0.6667}
        link_efficiency: {pearson: 0.7475, spearman: 0.2, kendall: 0.0}
      reciprocity_untyped:
        link_mrr: {pearson: 0.2571, spearman: 0.0, kendall: 0.0}
        link_hits10: {pearson: 0.2852, spearman: 0.0, kendall: 0.0}
        link_efficiency: {pearson: 0.3936, spearman: -0.2, kendall: 0.0}
      assortativity:
        link_mrr: {pearson: -0.4862, spearman: -0.8, kendall: -0.6667}
        link_hits10: {pearson: -0.5152, spearman: -0.8, kendall: -0.6667}
        link_efficiency: {pearson: 0.0257, spearman: 0.0, kendall: 0.0}
      relation_graph_density:
        link_mrr: {pearson: -0.9524, spearman: -0.8, kendall: -0.6667}
        link_hits10: {pearson: -0.9326, spearman: -0.8, kendall: -0.6667}
        link_efficiency: {pearson: -0.8902, spearman: -0.8, kendall: -0.6667}
      degree_entropy:
        link_mrr: {pearson: 0.6736, spearman: 0.4, kendall: 0.3333}
        link_hits10: {pearson: 0.6296, spearman: 0.4, kendall: 0.3333}
        link_efficiency: {pearson: 0.9037, spearman: 1.0, kendall: 1.0}
      entropy_tail_given_relation:
        link_mrr: {pearson: -0.8803, spearman: -0.8, kendall: -0.6667}
        link_hits10: {pearson: -0.8705, spearman: -0.8, kendall: -0.6667}
        link_efficiency: {pearson: -0.6242, spearman: -0.8, kendall: -0.6667}
      entropy_relation_given_pair:
        link_mrr: {pearson: -0.2617, spearman: -0.2, kendall: 0.0}
        link_hits10: {pearson: -0.3198, spearman: -0.2, kendall: 0.0}
        link_efficiency: {pearson: 0.1296, spearman: 0.8, kendall: 0.6667}
      metapaths_2_ratio:
        link_mrr: {pearson: -0.6725, spearman: -0.8, kendall: -0.6667}
        link_hits10: {pearson: -0.6329, spearman: -0.8, kendall: -0.6667}
        link_efficiency: {pearson: -0.6363, spearman: -0.8, kendall: -0.6667}

- source: derived from the layer sizes in the article's repository; the totals are the published ones.
  modules:
    path relations: {fb15k237: 15296, wn18rr: 1664, codex_l: 9088, yago3_10: 2496}
    link relations: {fb15k237: 15168, wn18rr: 1408, codex_l: 8832, yago3_10: 2368}
    positions: {fb15k237: 6400, wn18rr: 12800, codex_l: 12800, yago3_10: 6400}
    fusion MLP: {fb15k237: 24768, wn18rr: 98688, codex_l: 98688, yago3_10: 24768}
    projectors: {fb15k237: 30720, wn18rr: 38484, codex_l: 18432, yago3_10: 31876}
    encoder: {fb15k237: 50112, wn18rr: 265216, codex_l: 265216, yago3_10: 100096}
    aggregator: {fb15k237: 25280, wn18rr: 199296, codex_l: 199296, yago3_10: 50496}
    relation head: {fb15k237: 30573, wn18rr: 2827, codex_l: 17733, yago3_10: 4773}
    link head: {fb15k237: 12417, wn18rr: 49409, codex_l: 49409, yago3_10: 12417}
    other: {fb15k237: 237, wn18rr: 11, codex_l: 69, yago3_10: 37}
    total: {fb15k237: 210971, wn18rr: 669803, codex_l: 679563, yago3_10: 235727}

- source: Table 5 of arXiv 2310.15797, which quotes the original papers; second-hand.
  links_seen:
    fb15k237:
      EARL: {mrr: 0.31, hits10: 0.501, parameters: 1800000}
      NodePiece: {mrr: 0.256, hits10: 0.42, parameters: 3200000}
    wn18rr:
      EARL: {mrr: 0.44, hits10: 0.527, parameters: 3800000}
      NodePiece: {mrr: 0.403, hits10: 0.515, parameters: 4400000}
    codex_l:
      EARL: {mrr: 0.238, hits10: 0.39, parameters: 2100000}
      NodePiece: {mrr: 0.19, hits10: 0.313, parameters: 3600000}

- source: 'github.com/migalkin/NodePiece, inductive_lp/README.md: with its CompGCN encoder, 50 samples.'
  inductive_hits10:
    NodePiece: {fb15k237_v1: 0.873, fb15k237_v2: 0.939, fb15k237_v3: 0.944, fb15k237_v4: 0.949, wn18rr_v1: 0.83, wn18rr_v2: 0.886, wn18rr_v3: 0.785,
      wn18rr_v4: 0.807}

- source: figures reported for these models; second-hand, with papers and protocols not checked here.
  links_all:
    fb15k237:
      complex: {mrr: 0.348}
      NBFNet: {mrr: 0.415}
      AdaProp: {mrr: 0.417}
    wn18rr:
      complex: {mrr: 0.475}
      NBFNet: {mrr: 0.551}
      AdaProp: {mrr: 0.562}
    codex_m:
      complex: {mrr: 0.337}
  relations:
    fb15k237:
      PathCon: {mrr: 0.979}
    wn18rr:
      PathCon: {mrr: 0.974}

- source: KnowFormer, Liu et al., ICML 2024, arXiv 2409.12865; second-hand.
  links_all:
    fb15k237:
      KnowFormer: {mrr: 0.430}
    wn18rr:
      KnowFormer: {mrr: 0.579}

- source: ComplEx-RP, Chen et al., AKBC 2021, from github.com/facebookresearch/ssl-relation-prediction.
  links_all:
    codex_m:
      ComplEx-RP: {mrr: 0.352}

- source: on the validation and test files merged, or second-hand, so not strictly comparable; TRIX is pretrained.
  inductive_mrr:
    A*Net: {fb15k237: 0.477}
    TRIX: {fb15k237: 0.509, wn18rr: 0.613}

- source: one-seed reruns of the released checkpoints by github.com/LckyLke/sotaKGFMs; second-hand.
  zero_shot:
    ULTRA: {ingram_fb_25: 0.383, ingram_fb_50: 0.3303, ingram_fb_75: 0.3905, ingram_fb_100: 0.4383,
      ingram_wk_25: 0.3072, ingram_wk_50: 0.1577, ingram_wk_75: 0.3731, ingram_wk_100: 0.1782, ingram_nl_0: 0.3472,
      ingram_nl_25: 0.3865, ingram_nl_50: 0.3976, ingram_nl_75: 0.3478, ingram_nl_100: 0.4418, fb15k237_v1: 0.4863,
      fb15k237_v2: 0.5006, fb15k237_v3: 0.4821, fb15k237_v4: 0.4769, wn18rr_v1: 0.5929, wn18rr_v2: 0.6205,
      wn18rr_v3: 0.3712, wn18rr_v4: 0.4839}
    MOTIF: {ingram_fb_25: 0.3838, ingram_fb_50: 0.3382, ingram_fb_75: 0.3988, ingram_fb_100: 0.4283,
      ingram_wk_25: 0.3111, ingram_wk_50: 0.1627, ingram_wk_75: 0.366, ingram_wk_100: 0.1643, ingram_nl_0: 0.3237,
      ingram_nl_25: 0.3477, ingram_nl_50: 0.3734, ingram_nl_75: 0.3141, ingram_nl_100: 0.4385, fb15k237_v1: 0.5047,
      fb15k237_v2: 0.5111, fb15k237_v3: 0.4997, fb15k237_v4: 0.4871, wn18rr_v1: 0.6808, wn18rr_v2: 0.6628,
      wn18rr_v3: 0.4198, wn18rr_v4: 0.6404}
    TRIX: {ingram_fb_25: 0.3931, ingram_fb_50: 0.3368, ingram_fb_75: 0.4013, ingram_fb_100: 0.4391,
      ingram_wk_25: 0.3066, ingram_wk_50: 0.1657, ingram_wk_75: 0.3681, ingram_wk_100: 0.1884, ingram_nl_0: 0.3859,
      ingram_nl_25: 0.3787, ingram_nl_50: 0.4053, ingram_nl_75: 0.3513, ingram_nl_100: 0.4683, fb15k237_v1: 0.5148,
      fb15k237_v2: 0.525, fb15k237_v3: 0.501, fb15k237_v4: 0.4926, wn18rr_v1: 0.6986, wn18rr_v2: 0.6804,
      wn18rr_v3: 0.424, wn18rr_v4: 0.6491}
    SEMMA: {ingram_fb_25: 0.3997, ingram_fb_50: 0.3437, ingram_fb_75: 0.404, ingram_fb_100: 0.4449,
      ingram_wk_25: 0.2989, ingram_wk_50: 0.1742, ingram_wk_75: 0.3873, ingram_wk_100: 0.1796, ingram_nl_0: 0.367,
      ingram_nl_25: 0.3875, ingram_nl_50: 0.4085, ingram_nl_75: 0.3524, ingram_nl_100: 0.4627, fb15k237_v1: 0.4862,
      fb15k237_v2: 0.5029, fb15k237_v3: 0.4941, fb15k237_v4: 0.4921, wn18rr_v1: 0.7243, wn18rr_v2: 0.705,
      wn18rr_v3: 0.4417, wn18rr_v4: 0.6644}
    Flock: {ingram_fb_50: 0.352, ingram_fb_75: 0.4173, ingram_fb_100: 0.4539, ingram_wk_25: 0.2792,
      ingram_wk_50: 0.1349, ingram_wk_75: 0.3832, ingram_wk_100: 0.1867, ingram_nl_0: 0.3783, ingram_nl_25: 0.3468,
      ingram_nl_50: 0.3623, ingram_nl_75: 0.3056, ingram_nl_100: 0.4526, fb15k237_v1: 0.4977, fb15k237_v2: 0.5348,
      fb15k237_v3: 0.5136, fb15k237_v4: 0.5036, wn18rr_v1: 0.6979, wn18rr_v2: 0.6958, wn18rr_v3: 0.468,
      wn18rr_v4: 0.6537}
    KG-ICL: {ingram_fb_25: 0.3817, ingram_fb_50: 0.331, ingram_fb_75: 0.3966, ingram_fb_100: 0.4604, ingram_wk_25: 0.32,
      ingram_wk_50: 0.1593, ingram_wk_75: 0.3866, ingram_wk_100: 0.1913, ingram_nl_0: 0.4073, ingram_nl_25: 0.4098,
      ingram_nl_50: 0.4228, ingram_nl_75: 0.3792, ingram_nl_100: 0.4987, fb15k237_v1: 0.4963, fb15k237_v2: 0.5522,
      fb15k237_v3: 0.5043, fb15k237_v4: 0.4856, wn18rr_v1: 0.6341, wn18rr_v2: 0.6339, wn18rr_v3: 0.392,
      wn18rr_v4: 0.5847}

- source: Wang et al., ACL 2022, from github.com/intfloat/SimKGC; BERT, fine-tuned for under 3 hours on 4 V100.
  with_text:
    SimKGC: {wn18rr: 0.666}

- source: MoCoKGC, EMNLP 2024; second-hand.
  with_text:
    MoCoKGC: {wn18rr: 0.742}
