# One expansive clay, dosed with hydrated-lime activated rice husk ash (HARHA). See docs/studies.md.
name: harha

data:
  source: harha
  inputs: [HARHA, LL, PL, PI, OMC, AC, MDD]
  targets: [CBR, UCS, Rvalue]
  optional_targets: [Rvalue] # No public copy of the measured R value is known.
  units: {HARHA: "%", LL: "%", PL: "%", PI: "%", OMC: "%", MDD: g/cm³, CBR: "%", UCS: kPa}
dose: HARHA

# 97 training and 24 test rows. The paper does not say which: add --set split.repeats=20 for verdicts.
split: {method: random, test_size: 24}

models:
  cart: {type: cart, max_leaf_nodes: 8, scale: minmax}

  gp: # Table 7.
    type: gp
    validation: none
    scale: minmax
    generations: 120 # The paper's runs converge between generations 80 and 120.
    runs: 3 # Our choice: one search often stalls, and the paper does not say how many it made.
    initialisation: half_and_half
    crossover_probability: 0.99
    reproduction_probability: 0.2
    elitism: 1
    selection: rank
    rank_pressure: 2
    constants: 3
    constant_range: [0, 1]
    per_target:
      CBR: {population: 500, mutation_probability: 0.99, max_initial_level: 7, max_operation_level: 7, brood_size: 7}
      UCS: {population: 300, mutation_probability: 0.95, max_initial_level: 6, max_operation_level: 6, brood_size: 6}
      Rvalue: {population: 250, mutation_probability: 0.90, max_initial_level: 5, max_operation_level: 5, brood_size: 5}

  gplearn: # A reference. It cannot express Table 7, so these settings are our choice.
    type: gplearn
    validation: none
    scale: minmax
    population_size: 500
    generations: 12
    metric: rmse

  linear: {type: linear}

  symbolic: {type: symbolic}

  gpr: {type: gpr} # Not in the paper. docs/studies.md says what it changes.

  published: # Equations 8 to 10, with the scaling that the paper leaves unprinted.
    type: formula
    validation: none # The paper fitted them to most of these rows, so folds would underestimate their error.
    limits: # Table 1.
      HARHA: [0, 12]
      LL: [27, 66]
      PL: [12.8, 21]
      PI: [14, 45]
      OMC: [16, 19]
      AC: [0.6, 2]
      MDD: [1.25, 1.99]
      CBR: [8, 44.6]
      UCS: [125, 232]
      Rvalue: [11.7, 27]
    per_target:
      CBR:
        expression: HARHA - (HARHA - 0.32*HARHA)*PI*0.32 - HARHA^2*(OMC - HARHA)*(HARHA - PL*OMC)*AC*(MDD + PI)
      UCS:
        expression: HARHA^(4/3) + 0.92*HARHA^2*(LL - AC + PL^3)
      Rvalue:
        expression: HARHA + (PI*OMC + OMC + 0.09)*0.09*OMC

sensitivity: [perturbation, permutation]
rank_sum: [cart, gp]

paper:
  title: >-
    Predicting the Strength Performance of Hydrated-Lime Activated Rice Husk Ash-Treated Soil Using
    Two Grey-Box Machine Learning Models
  notes:
    - The paper prints its equations without their scaling. They give its errors only with it.
    - As in the paper's tables, and unlike its text, MSLE uses the natural logarithm and R² is 1 − SSE/SST.
    - The paper's sensitivity ranks follow from its equations only in part, so they get no verdict.
  tables: {
    statistics: 1, statistics/train: 2, statistics/test: 3,
    metrics/CBR/cart: 4, metrics/UCS/cart: 5, metrics/Rvalue/cart: 6, settings/gp: 7,
    metrics/CBR/gp: 8, metrics/UCS/gp: 9, metrics/Rvalue/gp: 10,
    metrics/CBR: 11, metrics/UCS: 12, metrics/Rvalue: 13,
    ranks/CBR: 14, ranks/UCS: 15, ranks/Rvalue: 16,
  }
  results: # Tables 4 to 6 and 8 to 16.
    CBR:
      cart:
        train: {mae: 0.976, mse: 1.428, rmse: 1.195, msle: 0.004, rmsle: 0.066, r2: 0.990}
        test: {mae: 1.141, mse: 1.858, rmse: 1.363, msle: 0.004, rmsle: 0.064, r2: 0.982}
        perturbation rank: {HARHA: 1, LL: 2, PL: 5, PI: 5, OMC: 5, AC: 4, MDD: 3}
      gp: &gp_CBR
        train: {mae: 1.508, mse: 3.111, rmse: 1.764, msle: 0.012, rmsle: 0.108, r2: 0.978}
        test: {mae: 1.096, mse: 1.917, rmse: 1.385, msle: 0.005, rmsle: 0.074, r2: 0.981}
        perturbation rank: {HARHA: 1, LL: 6, PL: 6, PI: 2, OMC: 3, AC: 5, MDD: 4}
      published: *gp_CBR
      final:
        perturbation rank: {HARHA: 1, LL: 4, PL: 7, PI: 2, OMC: 4, AC: 6, MDD: 2}
    UCS:
      cart:
        train: {mae: 3.262, mse: 14.958, rmse: 3.868, msle: 0.001, rmsle: 0.023, r2: 0.985}
        test: {mae: 3.742, mse: 18.493, rmse: 4.300, msle: 0.001, rmsle: 0.027, r2: 0.980}
        perturbation rank: {HARHA: 1, LL: 2, PL: 3, PI: 4, OMC: 4, AC: 4, MDD: 4}
      gp: &gp_UCS
        train: {mae: 2.160, mse: 9.545, rmse: 3.089, msle: 0.000, rmsle: 0.015, r2: 0.990}
        test: {mae: 1.841, mse: 6.677, rmse: 2.584, msle: 0.000, rmsle: 0.013, r2: 0.993}
        perturbation rank: {HARHA: 1, LL: 2, PL: 4, PI: 4, OMC: 4, AC: 3, MDD: 4}
      published: *gp_UCS
      final:
        perturbation rank: {HARHA: 1, LL: 2, PL: 3, PI: 5, OMC: 5, AC: 3, MDD: 5}
    Rvalue:
      cart:
        train: {mae: 0.539, mse: 0.451, rmse: 0.672, msle: 0.001, rmsle: 0.035, r2: 0.975}
        test: {mae: 0.548, mse: 0.439, rmse: 0.663, msle: 0.001, rmsle: 0.033, r2: 0.983}
        perturbation rank: {HARHA: 1, LL: 2, PL: 5, PI: 4, OMC: 5, AC: 5, MDD: 3}
      gp: &gp_Rvalue
        train: {mae: 0.131, mse: 0.029, rmse: 0.169, msle: 0.000, rmsle: 0.009, r2: 0.998}
        test: {mae: 0.165, mse: 0.051, rmse: 0.225, msle: 0.000, rmsle: 0.014, r2: 0.998}
        perturbation rank: {HARHA: 2, LL: 4, PL: 4, PI: 3, OMC: 1, AC: 4, MDD: 4}
      published: *gp_Rvalue
      final:
        perturbation rank: {HARHA: 1, LL: 2, PL: 6, PI: 4, OMC: 2, AC: 6, MDD: 4}
