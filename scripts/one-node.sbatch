#!/bin/bash
# A whole study on one node. Set the account and partition, activate graphkit's environment, and:
#
#     sbatch scripts/one-node.sbatch STUDY EDGES...
#
# If the time runs out, submit the same line again: it resumes.
#SBATCH --account=YOUR_ACCOUNT
#SBATCH --partition=YOUR_PARTITION
#SBATCH --job-name=graphkit
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=24G
#SBATCH --time=04:00:00
# Ten minutes write a 6 GB checkpoint even at 15 MB/s.
#SBATCH --signal=B:TERM@600
set -euo pipefail

p=1
q=1
# PecanPy is fast only for first-order walks.
if [[ $p == 1 && $q == 1 ]]; then walker=pecanpy; else walker=native; fi

# exec, so that the signal reaches graphkit and not this shell.
exec graphkit run "${1:?give STUDY and EDGES}" --follows "${@:2}" --walker $walker --p $p --q $q
