name: made-up
seed: 0
data:
- source: data/lab.csv
  targets: [UCS]
  inputs: [binder, dose, days, LL]
  optional_targets: []
  categories: []
  units: {}
  missing: keep
  blanks: {}
  read_as: {}
  side_by_side: {}
split: {method: cross_validation, repeats: 1, group: site, compare: true, seed: 0}
validation: {folds: 5, level: 0.9}
transform: {UCS: none}
refit: none
models:
  linear: {type: linear, scale: none}
  cart:
    type: cart
    scale: none
    max_depth: null
    max_leaf_nodes: null
    min_samples_split: 2
    min_samples_leaf: 1
    min_weight_fraction_leaf: 0.0
    max_features: null
    min_impurity_decrease: 0.0
    ccp_alpha: 0.0
    criterion: squared_error
    monotonic_cst: null
    splitter: best
    tune:
      trials: 2
      space:
        max_depth: [2, 3]
  gpr: {type: gpr, scale: none, target_power: auto, warp_inputs: true, smoothness: 1.0,
    outliers: drop, max_steps: 25, max_rows: 2000}
  xgboost: {type: xgboost, scale: none, monotone_constraints: null, n_estimators: 5,
    learning_rate: 0.05, max_depth: 4, min_child_weight: 1.0, gamma: 0.0, subsample: 0.6,
    colsample_bytree: 1.0, colsample_bylevel: 0.6, colsample_bynode: 1.0, reg_alpha: 0.0,
    reg_lambda: 1.0, objective: 'reg:squarederror', tree_method: exact, max_bin: 256}
  svr: {type: svr, scale: none, kernel: rbf, C: 20.0, epsilon: 0.03, gamma: null,
    degree: 3, coef0: 0.0, tol: 0.001}
  ann:
    type: ann
    scale: none
    hidden_layer_sizes: [3]
    activation: relu
    alpha: 0.1
    solver: lbfgs
    max_iter: 500
    tol: 0.0001
    learning_rate_init: 0.001
    batch_size: auto
    transform: log
  symbolic:
    type: symbolic
    scale: none
    runs: 1
    max_size: 9
    max_evaluations: 2000
    time_limit: null
    functions: [add, sub, mul, div, square, sqrt, pow, log, exp, tanh, abs]
    bounds: null
    monotonic: null
    positive: false
  formula:
    type: formula
    scale: none
    expression: a + b*dose*log(days)
    fit: [a, b]
    per_group: [b]
    group_by: null
    limits: null
  blend:
    type: ensemble
    scale: none
    members: [linear, gpr, xgboost]
    weighting: inverse_mse
sensitivity: [auto]
figures: false
