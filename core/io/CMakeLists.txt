kestrel_library(kestrel_io PUBLIC yaml-cpp::yaml-cpp PRIVATE ZLIB::ZLIB)
