format: 1
study: flight
seed: 1
task: maneuvers
steps: 30
# A competition values precision above calm sticks.
reward:
  velocity: 0.003
  rates: 0.0003
  controls: 0.00001
  control_changes: 0.00001
  progress: 0.0002
