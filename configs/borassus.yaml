# An alkali-activated earthen composite with Borassus fruit fibre: three tables, one target each.
# See docs/studies.md. Give real tables with --data, once for each.
name: borassus

data:
  - source: borassus_absorption
    inputs: [fibre, activator, days, dry_mass, wet_mass]
    targets: [absorption]
    units: {fibre: "%", activator: "%", days: days, dry_mass: g, wet_mass: g, absorption: "%"}
    correlation_filter: &threshold 0.95 # Our choice: the paper gives no threshold.
  - source: borassus_strength
    inputs: [fibre, activator, days, area, load]
    targets: [strength]
    units: {fibre: "%", activator: "%", days: days, area: mm², load: N, strength: MPa}
    correlation_filter: *threshold
  - source: borassus_modulus
    inputs: [fibre, activator, days, mass, flexural, torsional, correction]
    targets: [modulus]
    units: {fibre: "%", activator: "%", days: days, mass: g, flexural: Hz, torsional: Hz, modulus: Pa}
    correlation_filter: *threshold

# Our choice: the paper gives no sizes for its training, validation and test rows.
split: {method: random, test_size: 0.2}
validation: {folds: 5}

# The grids are our choice. Each holds the point that the paper's search found.
models:
  linear: {type: linear, scale: minmax}
  cart:
    type: cart
    scale: minmax
    grid: {max_depth: [3, 5, 7], min_samples_split: [2, 5], min_samples_leaf: [1, 2]}
  gbr:
    type: gbr
    scale: minmax
    grid: {n_estimators: [100, 300], max_depth: [2, 3], learning_rate: [0.05, 0.1]}
  ensemble:
    type: ensemble
    members: [linear, cart, gbr]
    weighting: inverse_mse # Our choice: the paper gives no formula.
  symbolic: {type: symbolic}
  gpr: {type: gpr} # Not in the paper. docs/studies.md says what it changes.

sensitivity: [impurity, permutation]

paper:
  title: >-
    Leveraging Machine Learning (ML) to Enhance the Structural Properties of a Novel Alkali
    Activated Bio-Composite
  notes:
    - Each target is arithmetic on its own inputs, so an R² of 0.99 predicts nothing about a new mix.
    - >-
      Fibre and activator are constant in every printed row, so Table 6, which ranks them first and
      second, cannot follow from these data.
    - The paper prints R² with the predictions in its denominator. Ours is 1 − SSE/SST.
  tables: {importance/absorption/impurity: 6, importance/strength/impurity: 6, importance/modulus/impurity: 6}
  results:
    absorption:
      linear:
        test: {mse: 0.13, rmse: 0.36, r2: 0.99}
      cart:
        test: {mse: 5.89, rmse: 2.43, r2: 0.93}
      gbr:
        test: {mse: 4.07, rmse: 2.01, r2: 0.95}
        impurity: {fibre: 0.4715, activator: 0.2740, days: 0.2545}
      ensemble:
        test: {mse: 2.04, rmse: 1.42, r2: 0.97}
    strength:
      linear:
        test: {mse: 0.073, rmse: 0.27, r2: 0.99}
      cart:
        test: {mse: 0.04, rmse: 0.2, r2: 0.99}
      gbr:
        test: {mse: 0.01, rmse: 0.1, r2: 0.99}
        impurity: {fibre: 0.6218, activator: 0.2227, days: 0.1555}
      ensemble:
        test: {mse: 0.01, rmse: 0.1, r2: 0.99}
    modulus: # Printed in kPa; here in Pa, like the column.
      linear:
        test: {mse: 0.46e6, rmse: 0.67e3, r2: 0.99}
      cart:
        test: {mse: 7.62e6, rmse: 2.76e3, r2: 0.99}
      gbr:
        test: {mse: 13.6e6, rmse: 3.68e3, r2: 0.99}
        impurity: {fibre: 0.5535, activator: 0.2504, days: 0.1961}
      ensemble:
        test: {mse: 3.98e6, rmse: 1.99e3, r2: 0.99}
