kestrel_library(kestrel_grasp_learning PUBLIC kestrel_grasp_state PRIVATE hwy::hwy nlohmann_json::nlohmann_json)
