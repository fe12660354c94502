#!/bin/bash
# Joins what the array of run.sbatch left, and fails if a shard failed or is missing. The argument
# is that array's job id.
#
#SBATCH --job-name=tlbench-merge
#SBATCH --time=0:10:00
#SBATCH --output=tlbench-merge-%j.log
set -euo pipefail

tlbench merge "tlbench-$1"/shard-*.db --db "tlbench-$1/all.db"
