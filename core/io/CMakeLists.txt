kestrel_library(kestrel_io PUBLIC yaml-cpp::yaml-cpp opencv_core PRIVATE ZLIB::ZLIB opencv_imgcodecs ${CMAKE_DL_LIBS})
