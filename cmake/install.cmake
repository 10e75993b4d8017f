# The program finds its samples, its manual and its modules relative to itself, so these folders are fixed.
set(manual README.md CHANGELOG.md LICENSE)

# The build tree has the same shape.
file(GLOB samples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} projects/*/*.*)
foreach(file ${samples})
    configure_file(${file} share/kestrel/${file} COPYONLY)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ${file} DESTINATION share/kestrel/${folder})
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/doc/kestrel)
foreach(file ${manual} docs)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/share/doc/kestrel/${file} SYMBOLIC)
endforeach()

# The other libraries stay where the build found them: in the toolchain, or in the conda environment.
set_target_properties(kestrel PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/kestrel;${CMAKE_BUILD_RPATH}")
install(TARGETS kestrel RUNTIME DESTINATION bin)

install(CODE "file(INSTALL [[${QCUSTOMPLOT_LIBRARY}]] DESTINATION \"\${CMAKE_INSTALL_PREFIX}/lib/kestrel\" FOLLOW_SYMLINK_CHAIN)")
install(FILES LICENSE resources/NOTICES DESTINATION share/licenses/kestrel)
install(FILES LICENSE DESTINATION share/licenses/kestrel/QCustomPlot)
install(FILES resources/QCustomPlot.copyright DESTINATION share/licenses/kestrel/QCustomPlot RENAME copyright)

install(FILES ${manual} DESTINATION share/doc/kestrel)
install(DIRECTORY docs DESTINATION share/doc/kestrel FILES_MATCHING PATTERN *.md PATTERN *.png)

# The entry names the program and the icon in full, so it also serves from a prefix that the desktop does not search.
install(FILES resources/icons/kestrel.svg DESTINATION share/icons/hicolor/scalable/apps)
install(CODE "set(template [[${PROJECT_SOURCE_DIR}/resources/kestrel.desktop.in]])
              set(entry [[${PROJECT_BINARY_DIR}/kestrel.desktop]])")
install(CODE [[
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
    string(REGEX REPLACE "([\"`$])" "\\\\\\\\\\1" quoted_prefix "${prefix}")
    string(REPLACE "%" "%%" quoted_prefix "${quoted_prefix}")
    configure_file("${template}" "${entry}" @ONLY)
]])
install(FILES ${PROJECT_BINARY_DIR}/kestrel.desktop DESTINATION share/applications)
