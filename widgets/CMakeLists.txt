add_subdirectory(common)
add_subdirectory(grasp)
add_subdirectory(vision)
add_subdirectory(flight)
