#include <opencv2/videoio.hpp>

/// Its functions are virtual, so the caller needs no link to them.
extern "C" cv::VideoCapture* kestrelNewVideoCapture() {
    return new cv::VideoCapture;
}
