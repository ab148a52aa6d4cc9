# domainvec: which word vectors should I use for my domain?
#
# general ─ corpus ─┬─ train ─┬─ align ─┬─ classify ─ blend ─┬─ scores ─ tables, figures, report
# domain ─┬ corpus ─┘         └─────────┤                    └─ best
#         └ teacher ─ distil ─┬─────────┤
#                             └ encoder │
# task ──── folds ──────────────────────┘
#
# domain ─ passages ─┬─ build_index (with the encoder) ─┬─ search ─ report
# queries ───────────┴─ judgements ─────────────────────┘

from snakemake.utils import min_version

min_version("9.27")

from domainvec.running.eta import Eta
from domainvec.running.reruns.hooks import attach

# In a module, `workflow.basedir` would be the importer's folder.
PIPELINE = Path(str(workflow.current_basedir)).absolute()

# A study of your own replaces the demo, and inherits nothing from it.
if not workflow.overwrite_configfiles:

    configfile: PIPELINE / "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/fetch.smk"


if plan:

    include: "workflow/rules/data.smk"
    include: "workflow/rules/vectors.smk"
    include: "workflow/rules/encoder.smk"
    include: "workflow/rules/classify.smk"

    if study.domain:

        include: "workflow/rules/search.smk"
    include: "workflow/rules/report.smk"


EVERYTHING = ("tables", "figures", "vectors", "report")


rule all:
    default_target: True
    input:
        targets(*EVERYTHING),
        index_if_built(),


rule tables:
    input:
        targets("tables"),


rule figures:
    input:
        targets("figures"),


rule vectors:
    input:
        targets("vectors"),


rule index:
    input:
        targets("index") if study.domain else lambda _: sys.exit("The target index needs domain text to search."),


rule curves:
    input:
        targets(*EVERYTHING) if SCORED else lambda _: sys.exit("The target curves needs a task with enough labels."),


# Takes the lock, keeps the records that decide reruns, and clears leftovers.
attach(workflow, lock, Eta(study, inputs, RESULTS), PIPELINE)


onsuccess:
    lock.conclude(SUMMARY)


onerror:
    lock.repeat_errors()
