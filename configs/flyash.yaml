# Two alkali-contaminated soils treated with fly ash: the paper's two chosen MEP settings, and its
# equations. flyash_trials.yaml has all 36 trials. See docs/studies.md.
name: flyash

data:
  source: flyash
  inputs: [fly_ash, alkali, days]
  targets: [UCS_BC, UCS_kaolin]
  units: {fly_ash: "%", alkali: N, days: days, UCS_BC: kPa, UCS_kaolin: kPa}
dose: fly_ash

# 269 training and 115 test rows. The score on new mixes is shown beside this one.
split: {method: random, test_size: 115}

models:
  mep: # Table 6.
    type: mep
    validation: none
    scale: none
    runs: 10
    functions: [add, sub, mul, div]
    error: mse
    crossover: uniform
    crossover_probability: 0.9
    mutation_probability: 0.001
    operator_probability: 0.5
    variable_probability: 0.5
    constant_probability: 0
    generations: 150
    per_target:
      UCS_BC: {subpopulations: 20, subpopulation_size: 1000, code_length: 100, tournament_size: 6} # "kaolin", trial 18
      UCS_kaolin: {subpopulations: 100, subpopulation_size: 2000, code_length: 80, tournament_size: 2} # "BC", trial 14

  published:
    type: formula
    validation: none # The paper fitted them to most of these rows, so folds would underestimate their error.
    per_target:
      UCS_BC: # Equation 1.
        expression: >-
          7*fly_ash - 10*alkali + days - 5*(fly_ash - alkali)/(alkali + 2*days)
          + (alkali*days + 2*fly_ash*alkali/days)/(fly_ash - days)
          + fly_ash*alkali + fly_ash*alkali*days/8 + 258
      UCS_kaolin: # Equation 2.
        expression: >-
          9*fly_ash - alkali + 2*alkali*(alkali + days + 1) - 4*(days + 1)/(fly_ash - 1)
          + alkali*(alkali + 4*(days + 1)/(fly_ash - 1) + alkali*(fly_ash - 1))
          - fly_ash*alkali/days + 162

  linear: {type: linear}

  symbolic: {type: symbolic}

  gpr: {type: gpr} # Not in the paper. docs/studies.md says what it changes.

sensitivity: [range, sobol, permutation]

paper:
  title: >-
    Multi Expression Programming Model for Strength Prediction of Fly-Ash-Treated
    Alkali-Contaminated Soils
  notes:
    - >-
      The paper swaps the soils' names between its data and its models. What it quotes as "kaolin"
      is compared here with UCS_BC, and its "BC" with UCS_kaolin.
    - With six replicates of each mix, a random split leaves a replicate of nearly every test row in training.
    - Both published equations have poles inside the tested range, at fly_ash = days and at fly_ash = 1.
    - Table 8 has MAE above RMSE, which cannot happen, so its RMSE, RRMSE, ρ and OBF get no verdict.
    - The reported sensitivities do not follow from the printed equations.
  disputed: [rmse, rrmse, rho, obf]
  tables: {statistics: 4, correlations: 5, settings/mep: 6, metrics: 8}
  results: # Table 8, and the sensitivities in the text.
    UCS_BC:
      mep: &eq_1
        train: {r: 0.93713, rmse: 18.271, mae: 19.6, rse: 0.1280, rrmse: 0.0543, nse: 0.8720, rho: 0.0280, slope: 0.90}
        test: {r: 0.90014, rmse: 21.987, mae: 30.5, rse: 0.1972, rrmse: 0.0458, nse: 0.8028, rho: 0.0241, slope: 1.01, obf: 0.025694}
        range: {fly_ash: 13.37}
      published: *eq_1
    UCS_kaolin:
      mep: &eq_2
        train: {r: 0.95661, rmse: 17.151, mae: 30.0, rse: 0.1078, rrmse: 0.0564, nse: 0.8922, rho: 0.02882, slope: 0.97}
        test: {r: 0.96243, rmse: 22.995, mae: 54.7, rse: 0.0841, rrmse: 0.0441, nse: 0.9159, rho: 0.0225, slope: 0.96, obf: 0.025051}
        range: {fly_ash: 7.73, alkali: 22.96, days: 69.31}
      published: *eq_2
