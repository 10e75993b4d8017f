format: 1
study: flight
seed: 1
