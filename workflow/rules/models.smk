# The job of a model declares only a stamp. These rules let its folder and its files be asked for by their paths.


rule model_file:
    """Let a file of a model be a target, or the input of another workflow. `update` keeps Snakemake from deleting it."""
    input:
        lambda wildcards: paths.stamp(wildcards.model),
    output:
        update(RESULTS / "{model}/{file}"),
    wildcard_constraints:
        model="best|encoder|index",
        file=r".+\.\w+",
    localrule: True


rule model_folder:
    """Let a model's whole folder be a target or an input."""
    input:
        lambda wildcards: paths.stamp(wildcards.model.partition("/")[0]),
    output:
        update(directory(RESULTS / "{model}")),
    wildcard_constraints:
        model="best|encoder|index|best/encoder",
    localrule: True
