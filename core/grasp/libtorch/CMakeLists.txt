kestrel_library(kestrel_grasp_libtorch PUBLIC kestrel_grasp_learning kestrel_grasp_networks PRIVATE kestrel_lanes)

# LibTorch takes 0.4 s to load.
kestrel_module(kestrel_torch kestrel_grasp_libtorch)
kestrel_use_flavour(kestrel_torch core)
