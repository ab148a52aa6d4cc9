# Snakemake applies this profile to every run.

# The jobs' records cover params, inputs and code, and unlike Snakemake's notes they travel with the results.
rerun-triggers: [mtime, software-env]
# Snakemake's own lock outlives `kill -9`. The Snakefile takes one per study that does not.
nolock: true
rerun-incomplete: true
# The jobs are alike, so solving for the best order gains nothing.
scheduler: greedy
