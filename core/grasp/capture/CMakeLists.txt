kestrel_library(kestrel_grasp_capture
    PUBLIC kestrel_engine Eigen3::Eigen opencv_core opencv_imgproc
    PRIVATE opencv_imgcodecs opencv_geometry lzf::lzf pugixml::pugixml)
