format: 1
study: flight
seed: 1
task: maneuvers
steps: 30
