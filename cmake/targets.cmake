add_custom_target(tests)
add_custom_target(benchmarks)

# Highway, for vector code that is built for SSE2, AVX2 and AVX-512, and chosen at run time.
add_library(kestrel_lanes INTERFACE)
target_link_libraries(kestrel_lanes INTERFACE hwy::hwy)
target_compile_definitions(kestrel_lanes INTERFACE "HWY_DISABLED_TARGETS=(~(HWY_SSE2|HWY_AVX2|HWY_AVX3|HWY_EMU128|HWY_SCALAR))")

# kestrel_library(NAME [QT] [PUBLIC library...] [PRIVATE library...])
# A static library of every source in the calling folder but main.cpp. QT runs moc and rcc on them.
function(kestrel_library name)
    cmake_parse_arguments(ARG "QT" "" "PUBLIC;PRIVATE" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
    list(FILTER sources EXCLUDE REGEX "/main.cpp$")
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    set_target_properties(${name} PROPERTIES AUTOMOC ${ARG_QT} AUTORCC ${ARG_QT} LINKER_LANGUAGE CXX)
endfunction()

# kestrel_tests(library...)
# One Qt Test program for each *_test.cpp in the calling folder.
function(kestrel_tests)
    file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
    foreach(source ${sources})
        cmake_path(GET source STEM name)
        add_executable(${name} ${source})
        target_link_libraries(${name} PRIVATE kestrel_test_support ${ARGN})
        set_target_properties(${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
        # A test's own code takes far longer to optimise than to run.
        target_compile_options(${name} PRIVATE -O1)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 280 ENVIRONMENT QT_QPA_PLATFORM=xcb)
        add_dependencies(tests ${name})
    endforeach()
endfunction()

# kestrel_benchmark(NAME library...)
function(kestrel_benchmark name)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE kestrel_test_support ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
    add_dependencies(benchmarks ${name})
endfunction()
