kestrel_library(kestrel_engine PUBLIC kestrel_io nlohmann_json::nlohmann_json PRIVATE TBB::tbb opencv_core)

add_subdirectory(mpi)
add_dependencies(kestrel_engine kestrel_mpi)
