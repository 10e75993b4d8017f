# cmake -DROOT=SOURCE_FOLDER -DOUTPUT=FILE -P embed_detector.cmake
# Writes the headers of core/vision/detector as one C++ string literal, each after those that it includes.

cmake_minimum_required(VERSION 3.30)

set(local_include "#include \"([^\"]+)\"\n")

function(embed header)
    get_property(done GLOBAL PROPERTY embedded)
    if(header IN_LIST done)
        return()
    endif()
    set_property(GLOBAL APPEND PROPERTY embedded ${header})
    file(READ "${ROOT}/${header}" text)
    string(REGEX MATCHALL "${local_include}" includes "${text}")
    foreach(include IN LISTS includes)
        string(REGEX REPLACE "${local_include}" "\\1" included "${include}")
        embed(${included})
    endforeach()
    string(REGEX REPLACE "#pragma once\n+|${local_include}\n*" "" text "${text}")
    set_property(GLOBAL APPEND_STRING PROPERTY code "${text}\n")
endfunction()

file(GLOB headers RELATIVE "${ROOT}" "${ROOT}/core/vision/detector/*.h")
foreach(header IN LISTS headers)
    embed(${header})
endforeach()
get_property(code GLOBAL PROPERTY code)
file(WRITE "${OUTPUT}" "R\"detector(${code})detector\"\n")
