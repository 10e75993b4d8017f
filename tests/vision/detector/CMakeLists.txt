kestrel_tests(kestrel_vision opencv_imgproc)
target_compile_definitions(export_cpp_test PRIVATE KESTREL_COMPILER="${CMAKE_CXX_COMPILER}")
