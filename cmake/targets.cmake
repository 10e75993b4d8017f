add_custom_target(tests)
add_custom_target(benchmarks)

# Highway, for vector code that is built for SSE2, AVX2 and AVX-512, and chosen at run time.
add_library(kestrel_lanes INTERFACE)
target_link_libraries(kestrel_lanes INTERFACE hwy::hwy)
target_compile_definitions(kestrel_lanes INTERFACE "HWY_DISABLED_TARGETS=(~(HWY_SSE2|HWY_AVX2|HWY_AVX3|HWY_EMU128|HWY_SCALAR))")

add_library(kestrel_formatting STATIC cmake/precompiled/formatting.cpp)

# kestrel_flavour(NAME OPTIMISATION library...)
# A kind of code: how hard it is optimised, and the outside headers in precompiled/NAME.h, which are parsed once for it.
function(kestrel_flavour name optimisation)
    add_library(flavour_${name} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
    target_link_libraries(flavour_${name} PRIVATE Eigen3::Eigen opencv_core nlohmann_json::nlohmann_json ${ARGN})
    target_compile_options(flavour_${name} PRIVATE ${optimisation})
    target_include_directories(flavour_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    # Not by its absolute path, so that checkouts share a compiler cache.
    target_precompile_headers(flavour_${name} PRIVATE <cmake/precompiled/${name}.h>)
    add_library(use_${name} INTERFACE)
    target_link_libraries(use_${name} INTERFACE kestrel_formatting Eigen3::Eigen opencv_core ${ARGN})
    target_compile_options(use_${name} INTERFACE ${optimisation})
endfunction()
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
kestrel_flavour(core "")
# These spend their time in core and in Qt, and take far longer to optimise than to run.
kestrel_flavour(widgets -O1 Qt6::Widgets)
kestrel_flavour(tests -O1 Qt6::Test)
kestrel_flavour(window_tests -O1 Qt6::Test Qt6::Widgets)

function(kestrel_use_flavour target name)
    target_link_libraries(${target} PRIVATE use_${name})
    target_precompile_headers(${target} REUSE_FROM flavour_${name})
    # Programs too, since a precompiled header serves only the code model that it was made for.
    target_compile_options(${target} PRIVATE -fPIC)
endfunction()

function(kestrel_use_test_flavour target)
    if(ARGN MATCHES "kestrel_widgets|kestrel_app")
        kestrel_use_flavour(${target} window_tests)
    else()
        kestrel_use_flavour(${target} tests)
    endif()
endfunction()

# kestrel_library(NAME [QT] [FLAVOUR name] [PUBLIC library...] [PRIVATE library...])
# A static library of every source in the calling folder but main.cpp. QT runs moc and rcc on them.
function(kestrel_library name)
    cmake_parse_arguments(ARG "QT" "FLAVOUR" "PUBLIC;PRIVATE" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
    list(FILTER sources EXCLUDE REGEX "/main.cpp$")
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    set_target_properties(${name} PROPERTIES AUTOMOC ${ARG_QT} AUTORCC ${ARG_QT} LINKER_LANGUAGE CXX AUTOGEN_ORIGIN_DEPENDS OFF)
    if(ARG_FLAVOUR)
        kestrel_use_flavour(${name} ${ARG_FLAVOUR})
    elseif(ARG_QT)
        kestrel_use_flavour(${name} widgets)
    else()
        kestrel_use_flavour(${name} core)
    endif()
endfunction()

# kestrel_module(NAME library...)
# The calling folder's main.cpp, as a module that core/io/module.h loads when it is needed.
function(kestrel_module name)
    add_library(${name} MODULE main.cpp)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PRIVATE ${ARGN})
    target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
    set_target_properties(${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH "${CMAKE_BUILD_RPATH}")
    install(TARGETS ${name} LIBRARY DESTINATION lib)
endfunction()

set(KESTREL_TEST_SECONDS 280 CACHE STRING "The longest that a test program may take")
set(test_environment
    QT_QPA_PLATFORM=xcb
    UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
    LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/outside_leaks.txt
    TSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/outside_races.txt)

# kestrel_tests(library...)
# One Qt Test program for each *_test.cpp in the calling folder.
function(kestrel_tests)
    file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
    foreach(source ${sources})
        cmake_path(GET source STEM name)
        add_executable(${name} ${source})
        target_link_libraries(${name} PRIVATE kestrel_test_support ${ARGN})
        # AUTOMOC would add an empty source, which costs seconds with a precompiled header.
        qt_wrap_cpp(${name} ${source})
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
        kestrel_use_test_flavour(${name} ${ARGN})
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT ${KESTREL_TEST_SECONDS} ENVIRONMENT "${test_environment}")
        if(ARGN MATCHES "kestrel_widgets" AND NOT name STREQUAL command_line_test)
            # Windows on one display take the keyboard from each other.
            set_tests_properties(${name} PROPERTIES RESOURCE_LOCK display)
        endif()
        if(name MATCHES "^(command_line|pgdqn|flight_control|flight_model|vision_study|cluster)_test$")
            # The longest start first, so that no core idles at the end.
            set_tests_properties(${name} PROPERTIES COST 100)
        endif()
        add_dependencies(tests ${name})
    endforeach()
endfunction()

# kestrel_benchmark(NAME [HOT] library...)
# HOT is for one whose own code is timed, such as a peer's, and which is therefore fully optimised.
function(kestrel_benchmark name)
    cmake_parse_arguments(ARG "HOT" "" "" ${ARGN})
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE kestrel_test_support ${ARG_UNPARSED_ARGUMENTS})
    if(ARG_HOT)
        kestrel_use_flavour(${name} core)
    else()
        kestrel_use_test_flavour(${name} ${ARGN})
    endif()
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
    add_dependencies(benchmarks ${name})
endfunction()
