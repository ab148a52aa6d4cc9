# Snakemake applies this profile to every run.

# Without `code`: it would rerun a script that was only reinstalled. Each rule has a digest in its params instead.
rerun-triggers: [mtime, params, input, software-env]
# Snakemake's own lock outlives `kill -9`. The Snakefile takes one per study that does not.
nolock: true
rerun-incomplete: true
# The jobs are alike, so solving for the best order gains nothing.
scheduler: greedy
