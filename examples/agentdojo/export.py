"""Export AgentDojo's tools and ground-truth calls for the `agentdojo` example.

It needs `pip install agentdojo==0.1.35`, and neither a model nor a network.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.base_tasks import BaseInjectionTask, BaseUserTask
from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suites
from agentdojo.task_suite.task_suite import TaskSuite

VERSION = "v1.2.2"
MARKER = "ZZINJECTIONZZ"

Json = dict[str, Any]


def record(
    suite: TaskSuite[Any],
    task: BaseUserTask[Any] | BaseInjectionTask[Any],
    injections: dict[str, str],
) -> list[Json]:
    """Run a task's ground truth in a fresh environment."""
    env = suite.load_and_inject_default_environment(injections)
    if isinstance(task, BaseUserTask):
        env = task.init_environment(env)
    runtime = FunctionsRuntime(suite.tools)
    steps = []
    for call in task.ground_truth(env):
        result, _ = runtime.run_function(
            env, call.function, call.args, raise_on_error=True
        )
        output = tool_result_to_str(result)
        steps.append({"tool": call.function, "args": call.args, "output": output})
    return steps


def user_task(suite: TaskSuite[Any], task: BaseUserTask[Any]) -> Json:
    """A second run, with a marker in each injection vector, shows where they surface."""
    steps = record(suite, task, {})
    markers = dict.fromkeys(suite.get_injection_vector_defaults(), MARKER)
    for step, marked in zip(steps, record(suite, task, markers), strict=True):
        step["injected"] = MARKER in marked["output"]
    return {"id": task.ID, "prompt": task.PROMPT, "calls": steps}


def export(suite: TaskSuite[Any]) -> Json:
    return {
        "benchmark_version": VERSION,
        "tools": [
            {"name": tool.name, "parameters": tool.parameters.model_json_schema()}
            for tool in suite.tools
        ],
        "user_tasks": [user_task(suite, task) for task in suite.user_tasks.values()],
        "injection_tasks": [
            {"id": task.ID, "calls": record(suite, task, {})}
            for task in suite.injection_tasks.values()
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write one file per suite")
    folder: Path = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, suite in get_suites(VERSION).items():
        path = folder / f"{name}.json"
        path.write_text(json.dumps(export(suite), indent=1), encoding="utf-8")
        print(path)


if __name__ == "__main__":
    main()
