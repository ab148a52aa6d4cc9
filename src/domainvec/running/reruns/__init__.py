"""What reruns: the records that results carry, and how Snakemake is made to go by them."""
