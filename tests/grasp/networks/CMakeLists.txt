kestrel_tests(kestrel_grasp_libtorch kestrel_lanes)
add_dependencies(networks_test kestrel_torch)
add_test(NAME check_networks COMMAND check_networks)
add_dependencies(tests check_networks)
# LibTorch's headers must come before Qt's.
set_target_properties(networks_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
