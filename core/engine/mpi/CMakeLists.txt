# MPI's libraries take 0.4 s to start, and put in signal handlers of their own.
kestrel_module(kestrel_mpi MPI::MPI_C)
