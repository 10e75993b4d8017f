# FFmpeg's sixty libraries take 0.1 s to load.
kestrel_module(kestrel_video opencv_videoio)
