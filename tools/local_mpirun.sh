#!/usr/bin/env bash
# local_mpirun.sh RANKS PROGRAM...: runs Open MPI on this machine alone, over shared memory, however few cores it has.
set -euo pipefail
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 # as in a container
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
export OMPI_MCA_btl_vader_single_copy_mechanism=none # a container may forbid the others
exec mpirun --oversubscribe --bind-to none -n "$@"
