kestrel_tests(kestrel_navigation)
target_compile_definitions(gantry_robot_test PRIVATE KESTREL_C_COMPILER="${CMAKE_C_COMPILER}")
target_compile_definitions(khepera_test PRIVATE KESTREL_C_COMPILER="${CMAKE_C_COMPILER}")
target_link_libraries(khepera_test PRIVATE kestrel_lanes)
