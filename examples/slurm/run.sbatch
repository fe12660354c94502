#!/bin/bash
# One shard for each task of the array; tlbench takes its number from Slurm. The arguments are those
# of `tlbench run`:
#
#   job=$(sbatch --parsable run.sbatch --suite attention --backend cuda)
#   sbatch --dependency="afterany:$job" merge.sbatch "$job"
#
#SBATCH --job-name=tlbench
#SBATCH --array=1-4
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --time=1:00:00
#SBATCH --output=tlbench-%A-%a.log
set -euo pipefail

# SQLite's write-ahead log needs a local disk, so the database moves only when it is closed.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap : TERM # at the time limit, Slurm ends tlbench, and what it has stored is still worth keeping
code=0
tlbench run --db "$scratch/shard.db" "$@" || code=$?
tlbench list runs --db "$scratch/shard.db" # this closes the log of a run that was killed
mkdir -p "tlbench-$SLURM_ARRAY_JOB_ID"
mv "$scratch/shard.db" "tlbench-$SLURM_ARRAY_JOB_ID/shard-$SLURM_ARRAY_TASK_ID.db"
exit "$code"
