# domainvec: Seyler & Zhai's comparison of domain-aware word vectors, and a classifier and an index from your own text.

from snakemake.utils import min_version

min_version("9.22")


report: "workflow/report/workflow.rst"


include: "workflow/rules/study.smk"  # the study file, its plan and its paths
include: "workflow/rules/common.smk"  # the functions that rules share
include: "workflow/rules/targets.smk"  # what each target below stands for
include: "workflow/rules/reruns.smk"  # what makes a job due again
include: "workflow/rules/resources.smk"  # what a job asks of a cluster
include: "workflow/rules/fetch.smk"  # downloads and crawls
include: "workflow/rules/data.smk"  # the corpora, pretrained vectors, and the task's folds
include: "workflow/rules/paper.smk"  # the grid of dim × λ × N, into Tables 1–3 and Figure 1
include: "workflow/rules/encoder.smk"  # text vectors from a base model and a teacher
include: "workflow/rules/classifier.smk"  # the blend, and the folder best/
include: "workflow/rules/student.smk"  # the tuned teacher and its student
include: "workflow/rules/search.smk"  # the index and its scores
include: "workflow/rules/report.smk"  # all scores, the answer and the page
include: "workflow/rules/models.smk"  # the files of best/, encoder/ and index/ as targets


rule all:
    default_target: True
    input:
        target("tables", "figures", "vectors", "report"),


rule tables:
    input:
        target("tables"),


rule figures:
    input:
        target("figures"),


rule vectors:
    input:
        target("vectors"),


rule index:
    input:
        target("index"),


rule curves:
    input:
        target("curves", "tables", "figures", "vectors", "report"),


onstart:
    start_study()


onsuccess:
    finish_study()


onerror:
    lock.repeat_errors()
