format: 1
study: flight
seed: 1
task: hover
steps: 40
simulator.type: benchmark
split.test: 0.1
eval.duration: 600
# The competition's reward. Its quaternion holds half of each angle.
reward:
  position: 1
  velocity: 1
  heading: 0.25
  tilt: 0.25
  rates: 1
  controls: 0
  control_changes: 0
