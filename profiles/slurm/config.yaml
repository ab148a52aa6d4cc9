# Submit a study to Slurm: add `--profile profiles/slurm`. docs/cluster.md explains each step.
executor: slurm
jobs: 100 # at most this many in the queue at once
cores: 16 # at most this many for one job; no more than a node has
local-cores: 1 # downloads, crawls and tables run on the login node, one at a time
retries: 2 # each retry doubles a job's memory and time
latency-wait: 60 # seconds for a shared file system to show a job's output
group-components: [finish=4] # the short closing steps share one job

# Most clusters need one or both of these.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# To run the transformer on a GPU:
# set-resources:
#   teacher: &on_a_gpu
#     gpu: 1 # or, where the cluster wants that, gres: "gpu:1"
#     slurm_partition: my-gpu-partition
#   tune: *on_a_gpu
