format: 1
study: grasp
seed: 1
steps: 600
