"""Run Snakemake in this process: calmly, unless the user asked for its own output."""

import argparse
import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr
from typing import NoReturn

from domainvec.running.terminal.capture import hold_output
from domainvec.running.terminal.which import provide_which

# Options that ask for Snakemake's own words, or for something other than running jobs.
OWN_OUTPUT = """
    dryrun touch verbose printshellcmds debug debug_dag show_failed_logs logger lint report reporter containerize
    generate_unit_tests dag rulegraph filegraph d3dag unlock cleanup_metadata conda_cleanup_envs cleanup_shadow
    conda_create_envs_only container_cleanup_images summary detailed_summary archive delete_all_output
    delete_temp_output print_compilation edit_notebook draft_notebook deploy_sources immediate_submit
"""


def _is_calm(options: argparse.Namespace) -> bool:
    given = {name for name, value in vars(options).items() if value}
    asks = given & set(OWN_OUTPUT.split()) or any(name.startswith("list_") for name in given)
    return not asks and options.quiet is None and options.executor not in ("dryrun", "touch")


def start(arguments: Sequence[str], verbose: bool) -> NoReturn:
    provide_which()
    from snakemake import cli
    from snakemake.exceptions import print_exception
    from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

    calm, opening = False, io.StringIO()
    sys.argv = ["snakemake", *arguments]
    try:
        try:
            with redirect_stderr(opening):
                parser, options = cli.parse_args(list(arguments))
            calm = not verbose and _is_calm(options)
        finally:
            if not calm:
                sys.stderr.write(opening.getvalue())
        if calm:
            from domainvec.running.terminal import logger

            LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_domainvec", logger)
            options.logger = ["domainvec"]
            hold_output()
        success = cli.args_to_api(options, parser)
    except Exception as error:  # as Snakemake's own `main` does
        print_exception(error)
        success = False
    sys.exit(0 if success else 1)
