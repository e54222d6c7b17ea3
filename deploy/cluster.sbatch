#!/bin/bash
#SBATCH --job-name=fabric --ntasks-per-node=1 --exclusive --time=30
# Tests every port of the job's nodes, with jperftest from PATH. Further arguments go to `jperftest cluster`.
#
#     sbatch -N 64 deploy/cluster.sbatch
#     sbatch -N 64 --gpus-per-node=8 deploy/cluster.sbatch --use_cuda auto
#
# One node's death must not end the step, and a frozen node must not hold it.
exec srun --kill-on-bad-exit=0 --wait=600 --cpu-bind=none jperftest cluster --out "cluster-$SLURM_JOB_ID" "$@"
