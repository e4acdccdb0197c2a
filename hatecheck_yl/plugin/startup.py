"""Turning the plugin on."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from hatecheck_yl.files import user_path
from hatecheck_yl.plugin.builtin_tests import BuiltinTests
from hatecheck_yl.plugin.engine import Engine, as_usage_error, output_paths
from hatecheck_yl.plugin.outcome import Outcome
from hatecheck_yl.plugin.scoring import Controller, SingleProcess, Worker, WorkerEngine
from hatecheck_yl.plugin.user_tests import UserTests
from hatecheck_yl.report.outputs import WRITERS, claimed_outputs
from hatecheck_yl.settings import load_project


def start(config: pytest.Config, options: Mapping[str, Any]) -> Engine:
    """Check the settings, before any model loads, and register the stateful hooks."""
    worker_input = getattr(config, "workerinput", {})
    outputs = {kind: user_path(options[kind]) for kind in WRITERS if options.get(kind)}
    baseline = user_path(options["baseline"]) if options.get("baseline") else None
    claim = ExitStack()
    config.add_cleanup(claim.close)
    with as_usage_error():
        try:
            project = load_project(config.invocation_params.dir, options)
            outputs, baseline = output_paths(project), project.path("baseline")
        finally:
            if not (worker_input or config.option.collectonly):
                claim.enter_context(claimed_outputs(outputs, filter(None, [baseline])))
        engine = (WorkerEngine if worker_input else Engine)(project)
    plugins: list[object] = [BuiltinTests(engine), UserTests(engine)]
    if isinstance(engine, WorkerEngine):
        plugins.append(Worker(engine, Path(worker_input[Controller.FOLDER_KEY])))
    else:
        plugins += [SingleProcess(engine), Controller(engine), Outcome(engine, config)]
    for plugin in plugins:
        config.pluginmanager.register(plugin)
    return engine
