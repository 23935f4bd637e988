# The fly-ash paper's Table 7: 18 MEP trials for each of two soils, 10 runs each. It is a batch
# job: see docs/benchmarks.md for its time, or try --dry-run.
name: flyash-trials

data:
  source: flyash
  inputs: [fly_ash, alkali, days]
  targets: [UCS_BC, UCS_kaolin]
  units: {fly_ash: "%", alkali: N, days: days, UCS_BC: kPa, UCS_kaolin: kPa}
dose: fly_ash

# A score on new mixes would fit every trial twice; flyash.yaml gives it for the chosen settings.
split: {method: random, test_size: 115, compare: false}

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
    per_target:
      UCS_BC: # The paper's "kaolin".
        trials:
          - {subpopulations: 10, subpopulation_size: 100, code_length: 20, generations: 100, tournament_size: 2}
          - {subpopulations: 20}
          - {subpopulations: 70}
          - {subpopulations: 100}
          - {subpopulations: 200}
          - {subpopulations: 100, subpopulation_size: 500}
          - {subpopulation_size: 1000}
          - {subpopulation_size: 1500}
          - {subpopulation_size: 2000}
          - {code_length: 30}
          - {code_length: 50}
          - {code_length: 80}
          - {code_length: 100}
          - {generations: 150}
          - {generations: 200}
          - {subpopulations: 20, subpopulation_size: 1000, generations: 150}
          - {tournament_size: 4}
          - {tournament_size: 6}
      UCS_kaolin: # The paper's "BC".
        trials:
          - {subpopulations: 10, subpopulation_size: 100, code_length: 20, generations: 100, tournament_size: 2}
          - {subpopulations: 20}
          - {subpopulations: 70}
          - {subpopulations: 100}
          - {subpopulations: 200}
          - {subpopulations: 100, subpopulation_size: 500}
          - {subpopulation_size: 1000}
          - {subpopulation_size: 1500}
          - {subpopulation_size: 2000}
          - {code_length: 30}
          - {code_length: 50}
          - {code_length: 80}
          - {code_length: 100}
          - {code_length: 80, generations: 150}
          - {generations: 200}
          - {subpopulations: 70, subpopulation_size: 500, code_length: 100, generations: 100}
          - {tournament_size: 4}
          - {tournament_size: 6}

sensitivity: [range]

paper:
  title: >-
    Multi Expression Programming Model for Strength Prediction of Fly-Ash-Treated
    Alkali-Contaminated Soils
  notes:
    - >-
      The paper swaps the soils' names between its data and its models. What it quotes as "kaolin"
      is compared here with UCS_BC, and its "BC" with UCS_kaolin.
    - With six replicates of each mix, a random split leaves a replicate of nearly every test row in training.
  tables: {statistics: 4, correlations: 5, settings/mep: 6, trials/UCS_BC/mep: 7, trials/UCS_kaolin/mep: 7, metrics: 8}
  results: # Table 7, with R² and R as shares.
    UCS_BC:
      mep:
        trial 1: {r2: 0.6854, r: 0.8279, mean_mse: 8148}
        trial 2: {r2: 0.6928, r: 0.8323, mean_mse: 7489}
        trial 3: {r2: 0.6627, r: 0.8141, mean_mse: 7177}
        trial 4: {r2: 0.6627, r: 0.8141, mean_mse: 4436}
        trial 5: {r2: 0.6457, r: 0.8036, mean_mse: 5209}
        trial 6: {r2: 0.7720, r: 0.8786, mean_mse: 2937}
        trial 7: {r2: 0.7909, r: 0.8893, mean_mse: 2521}
        trial 8: {r2: 0.7889, r: 0.8882, mean_mse: 2562}
        trial 9: {r2: 0.8034, r: 0.8963, mean_mse: 2485}
        trial 10: {r2: 0.8260, r: 0.9088, mean_mse: 2109}
        trial 11: {r2: 0.8366, r: 0.9147, mean_mse: 1951}
        trial 12: {r2: 0.8719, r: 0.9338, mean_mse: 1527}
        trial 13: {r2: 0.8765, r: 0.9362, mean_mse: 1474}
        trial 14: {r2: 0.8898, r: 0.9433, mean_mse: 1455}
        trial 15: {r2: 0.8800, r: 0.9381, mean_mse: 1315}
        trial 16: {r2: 0.8719, r: 0.9337, mean_mse: 1551}
        trial 17: {r2: 0.8933, r: 0.9451, mean_mse: 1895}
        trial 18: {r2: 0.8958, r: 0.9465, mean_mse: 1245}
    UCS_kaolin:
      mep:
        trial 1: {r2: 0.7245, r: 0.8512, mean_mse: 14697}
        trial 2: {r2: 0.7802, r: 0.8833, mean_mse: 10980}
        trial 3: {r2: 0.7781, r: 0.8821, mean_mse: 11187}
        trial 4: {r2: 0.7756, r: 0.8807, mean_mse: 9578}
        trial 5: {r2: 0.7639, r: 0.8740, mean_mse: 9804}
        trial 6: {r2: 0.7919, r: 0.8899, mean_mse: 8733}
        trial 7: {r2: 0.8026, r: 0.8959, mean_mse: 8486}
        trial 8: {r2: 0.8113, r: 0.9007, mean_mse: 8105}
        trial 9: {r2: 0.8088, r: 0.8993, mean_mse: 8026}
        trial 10: {r2: 0.7926, r: 0.8903, mean_mse: 7993}
        trial 11: {r2: 0.7880, r: 0.8877, mean_mse: 7256}
        trial 12: {r2: 0.8055, r: 0.8975, mean_mse: 6592}
        trial 13: {r2: 0.8000, r: 0.8944, mean_mse: 7633}
        trial 14: {r2: 0.9354, r: 0.9672, mean_mse: 2220}
        trial 15: {r2: 0.9219, r: 0.9602, mean_mse: 2638}
        trial 16: {r2: 0.7011, r: 0.8373, mean_mse: 8450}
        trial 17: {r2: 0.8766, r: 0.9363, mean_mse: 5976}
        trial 18: {r2: 0.9097, r: 0.9538, mean_mse: 4400}
