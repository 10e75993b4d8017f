kestrel_library(kestrel_grasp_world PUBLIC kestrel_grasp_state PRIVATE mujoco::mujoco)
