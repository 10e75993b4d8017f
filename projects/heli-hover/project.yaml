format: 1
study: flight
seed: 1
task: hover
steps: 40
