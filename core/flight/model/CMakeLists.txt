kestrel_library(kestrel_flight_model PUBLIC kestrel_flight_log PRIVATE hwy::hwy)
