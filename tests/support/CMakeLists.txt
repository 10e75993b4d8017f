kestrel_library(kestrel_test_support PUBLIC kestrel_engine Qt6::Test)
