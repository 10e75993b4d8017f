add_subdirectory(io)
add_subdirectory(engine)
add_subdirectory(grasp)
