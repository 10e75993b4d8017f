kestrel_tests(kestrel_io)
