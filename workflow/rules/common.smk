# The functions that rules share.


def verbatim(value):
    """A user's text as a param. Snakemake would take its braces for wildcards."""
    return lambda _: value


def counted_by_content(path):
    """A user's file as an input. Its time counts only where another workflow may be about to make it."""
    return as_input(path) if IMPORTED else ancient(as_input(path))


def sources(key):
    """The files under a key of the study, as a rule's inputs."""
    return [path if path in inputs.crawls else counted_by_content(path) for path in inputs.files(key)]


def cell_of(wildcards):
    """The cell that a file's name asks for."""
    with plain_errors():
        return plan.resolve(Cell.parse(wildcards.cell))


def map_of(wildcards):
    """A cell that needs the linear map that a file's name asks for."""
    return paths.mapped(wildcards.fit, wildcards.point)


def sites_of(wildcards):
    return inputs.crawls[str(WORK / f"crawl/{wildcards.crawl}.jsonl")]


def to_export(wildcards):
    with plain_errors():
        return paths.export(cell_of(wildcards))


def table(name):
    """A table as CSV, Markdown and LaTeX. The first goes into `snakemake --report`."""
    csv, *others = paths.table(name)
    return [report(str(csv), caption=f"../report/{name}.rst", category="The paper"), *others]


def grid_for(exhibit):
    """The grid's scores, or the reason why this study has nothing to put into a table or figure."""

    def scores(_):
        with plain_errors():
            plan.require(exhibit)
        return rules.grid.output.scores

    return scores
