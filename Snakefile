# domainvec: vectors, a classifier and an index from a domain's text, and the paper's comparison of word vectors.
#
# Each file in workflow/rules/ is one stage, and they are included below in the order of their work:
#
#   fetch     downloads and crawls
#   data      the corpora, and the task's folds
#   vectors   word2vec and alignment
#   encoder   the teacher reads the domain text, and is distilled into tables
#   classify  each method's score, and the blend
#   student   the teacher is tuned on the labels, and teaches the student
#   search    the index and its scores
#   report    tables, figures and the page

from snakemake.utils import min_version

min_version("9.22")

# In a module, `workflow.basedir` would be the importer's folder.
PIPELINE = Path(str(workflow.current_basedir)).absolute()
IMPORTED = PIPELINE != Path(str(workflow.basedir)).absolute()

# A study of your own replaces the demo, and inherits nothing from it.
if not (IMPORTED or workflow.configfiles):

    configfile: PIPELINE / "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/fetch.smk"
include: "workflow/rules/targets.smk"
include: "workflow/rules/results.smk"


if plan:

    include: "workflow/rules/data.smk"
    include: "workflow/rules/vectors.smk"
    include: "workflow/rules/encoder.smk"
    include: "workflow/rules/classify.smk"

    if plan.tunes:

        include: "workflow/rules/student.smk"

    if study.domain:

        include: "workflow/rules/search.smk"
    include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        TIDIED,


rule tables:
    input:
        named("tables"),


rule figures:
    input:
        named("figures"),


rule vectors:
    input:
        named("vectors"),


rule index:
    input:
        with_index,


rule curves:
    input:
        with_curves,


onstart:
    lock.start()


onsuccess:
    lock.conclude()


onerror:
    lock.repeat_errors()
