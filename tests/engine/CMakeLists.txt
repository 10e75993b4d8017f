kestrel_tests(kestrel_engine)
target_link_libraries(cluster_test PRIVATE kestrel_app)
target_compile_definitions(cluster_test PRIVATE KESTREL_MPIRUN="${MPIEXEC_EXECUTABLE}")
