find_package(Eigen3 REQUIRED)
find_package(OpenCV 5 REQUIRED COMPONENTS core imgproc imgcodecs geometry videoio)
find_package(TBB REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(ZLIB REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(mujoco REQUIRED)
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "sanitize=address")
    # Its mjsan.h takes the library to be sanitized too, and only Clang can compile it.
    target_compile_definitions(mujoco::mujoco INTERFACE MUJOCO_INCLUDE_MJSAN_H_)
endif()
find_package(Torch REQUIRED)
find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)
# Otherwise Qt Test defines each test's folder, which differs from that of the precompiled header.
set(QT_SKIP_DEFAULT_TESTCASE_DIRS ON)
find_package(Qt6 6.12 REQUIRED COMPONENTS Widgets PrintSupport Svg Test)

# VTK's own package file insists on its video writer, whose FFmpeg cannot be installed beside OpenCV's.
set(vtk_version 9.7)
find_path(VTK_INCLUDE_DIR vtkVersion.h PATH_SUFFIXES vtk-${vtk_version} REQUIRED)
add_library(vtk INTERFACE IMPORTED)
target_include_directories(vtk INTERFACE ${VTK_INCLUDE_DIR})
foreach(module sys CommonCore CommonDataModel CommonExecutionModel CommonMath CommonTransforms
        FiltersCore FiltersGeneral FiltersSources RenderingCore RenderingOpenGL2)
    find_library(VTK_${module}_LIBRARY vtk${module}-${vtk_version} REQUIRED)
    target_link_libraries(vtk INTERFACE ${VTK_${module}_LIBRARY})
endforeach()

find_library(LZF_LIBRARY lzf REQUIRED)
find_path(LZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf REQUIRED)
add_library(lzf::lzf UNKNOWN IMPORTED)
set_target_properties(lzf::lzf PROPERTIES IMPORTED_LOCATION ${LZF_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${LZF_INCLUDE_DIR})

# Distributions name QCustomPlot's Qt 6 build differently, and not all ship a CMake package for it.
find_library(QCUSTOMPLOT_LIBRARY NAMES QCustomPlotQt6 qcustomplot-qt6 PATH_SUFFIXES x86_64-linux-gnu REQUIRED)
find_path(QCUSTOMPLOT_INCLUDE_DIR qcustomplot.h REQUIRED)
add_library(QCustomPlot::QCustomPlot SHARED IMPORTED)
set_target_properties(QCustomPlot::QCustomPlot PROPERTIES
    IMPORTED_LOCATION ${QCUSTOMPLOT_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${QCUSTOMPLOT_INCLUDE_DIR}
    INTERFACE_COMPILE_DEFINITIONS QCUSTOMPLOT_USE_LIBRARY
    INTERFACE_LINK_OPTIONS LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/hide_qt_templates.map
    INTERFACE_LINK_LIBRARIES "Qt6::Widgets;Qt6::PrintSupport")
