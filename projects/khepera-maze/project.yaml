format: 1
study: navigation
seed: 1
robot: khepera
arena.preset: loop
