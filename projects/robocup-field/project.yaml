format: 1
study: vision
seed: 1
