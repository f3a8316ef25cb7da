"""Tasks: the questions that can be asked of a problem, and how replies to them are graded.

A task is one file and one template. A package offers it by the entry point `logicgen.tasks`.
"""

from ..problem import Problem
from ..puzzle import Puzzle
from ..rng import Random
from ..wording.plain_text import plain
from .answers import final_answer
from .base import VERDICTS, Mark, Question, Rules, Task, pose_rows, record_of
from .registry import default_task, make_task, task_names, task_of
from .replies import Reply, read_replies, read_reply

__all__ = [
    "VERDICTS",
    "Mark",
    "Problem",
    "Puzzle",
    "Question",
    "Random",
    "Reply",
    "Rules",
    "Task",
    "default_task",
    "final_answer",
    "make_task",
    "plain",
    "pose_rows",
    "read_replies",
    "read_reply",
    "record_of",
    "task_names",
    "task_of",
]
