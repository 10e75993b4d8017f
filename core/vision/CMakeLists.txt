add_subdirectory(labels)
add_subdirectory(learning)
kestrel_library(kestrel_vision PUBLIC kestrel_vision_learning)

# An exported detector holds the text of the headers that the program itself runs.
file(GLOB detector_headers CONFIGURE_DEPENDS detector/*.h)
set(detector_code ${CMAKE_CURRENT_BINARY_DIR}/detector_code.inc)
add_custom_command(OUTPUT ${detector_code}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${detector_code}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_detector.cmake
    DEPENDS embed_detector.cmake ${detector_headers}
    VERBATIM)
target_sources(kestrel_vision PRIVATE ${detector_code})
target_include_directories(kestrel_vision PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
