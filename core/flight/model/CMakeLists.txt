kestrel_library(kestrel_flight_model PUBLIC kestrel_flight_log hwy::hwy)
# Vector code is built for SSE2, AVX2 and AVX-512, and chosen at run time.
target_compile_definitions(kestrel_flight_model PUBLIC "HWY_DISABLED_TARGETS=(~(HWY_SSE2|HWY_AVX2|HWY_AVX3|HWY_EMU128|HWY_SCALAR))")
