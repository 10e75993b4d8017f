format: 1
study: navigation
seed: 1
robot: gantry
arena.preset: gantry
steps: 600
