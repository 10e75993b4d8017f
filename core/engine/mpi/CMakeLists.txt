# Loaded only under a launcher: MPI's libraries take 0.4 s to start, and put in signal handlers of their own.
add_library(kestrel_mpi MODULE mpi_ranks.cpp)
target_include_directories(kestrel_mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kestrel_mpi PRIVATE MPI::MPI_C)
set_target_properties(kestrel_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
