name: format-1
seed: 0
data:
- source: data/flyash.csv
  targets: [UCS_BC]
  inputs: [fly_ash, alkali, days]
  optional_targets: []
  categories: [alkali]
  units: {UCS_BC: kPa}
  missing: fill
split: {method: random, test_size: 0.2, repeats: 2, compare: true, seed: 0}
validation: {folds: 2, level: 0.9}
transform: none
refit: all
models:
  linear: {type: linear, scale: none, transform: log}
  tree:
    type: cart
    scale: none
    max_depth: null
    min_samples_split: 2
    min_samples_leaf: 1
    min_weight_fraction_leaf: 0.0
    max_features: null
    min_impurity_decrease: 0.0
    ccp_alpha: 0.0
    criterion: squared_error
    monotonic_cst: null
    splitter: best
    grid:
      max_leaf_nodes: [3, 6]
  boost: {type: gbr, scale: none, max_depth: 2, max_leaf_nodes: null, min_samples_split: 2,
    min_samples_leaf: 1, min_weight_fraction_leaf: 0.0, max_features: null, min_impurity_decrease: 0.0,
    ccp_alpha: 0.0, n_estimators: 4, learning_rate: 0.5, loss: squared_error, alpha: 0.9,
    subsample: 1.0, n_iter_no_change: null, validation_fraction: 0.1, tol: 0.0001}
  blend:
    type: ensemble
    scale: none
    members: [linear, tree, boost]
    weighting: inverse_mse
  gp:
    type: gp
    scale: minmax
    runs: 1
    population: 40
    generations: 5
    crossover_probability: 0.99
    mutation_probability: 0.95
    reproduction_probability: 0.2
    elitism: 1
    brood_size: 6
    initialisation: half_and_half
    max_initial_level: 3
    max_operation_level: 3
    selection: rank
    rank_pressure: 2.0
    tournament_size: 2
    constants: 3
    constant_range: [0.0, 1.0]
    functions: [add, sub, mul, div]
    protected: true
    error: rmse
    validation: none
  symbolic:
    type: symbolic
    scale: none
    runs: 1
    max_size: 12
    max_evaluations: 3000
    time_limit: null
    functions: [add, sub, mul, div, square, sqrt, pow, log, exp, tanh, abs]
    bounds: null
    monotonic: null
    positive: false
sensitivity: [perturbation, impurity]
figures: true
paper:
  title: The fly-ash study
  notes: []
  tables: {}
  disputed: []
  results:
    UCS_BC:
      gp:
        test: {r: '0.90014'}
