"""The commands with which each release wrote the folders that are kept under its name, in order."""

FIRST, SECOND = "8fc3d4d", "502ba0f"

COMMANDS = {
    FIRST: {
        "store": "generate --tasks task.yaml --episodes 2 --pause 0.5 --workers 1",
        "hdf5": "export store --format hdf5 --episodes 1 --image-size 6 --workers 1",
        "lerobot": "export store --format lerobot --episodes 1 --image-size 64 --cameras scene"
        " --workers 1",
        "planner": "train planner store --recipe tutorial --changes planner_changes.yaml"
        " --workers 1",
        "executor": "train executor store --changes executor_changes.yaml --workers 1",
        # A task of the arena, and each one whose plan is worked out by code or that has two arms.
        "runs/oracle": "eval --policy oracle --tasks 7,search,scoops,dust,brush,shell,transfer"
        " --episodes 1 --videos 0 --workers 1",
        "runs/planner": "eval --policy planner --tasks task.yaml --episodes 2 --videos 0"
        """ --memory '{"capacity": 4}' --planner-hz 2 --planner-delay 0.25 --max-steps 250""",
        "runs/learned": "eval --policy predimem --executor executor --tasks task.yaml --episodes 2"
        " --max-steps 30 --videos 1",
        "runs/forgetful": "eval --policy no-history --tasks 7,12 --episodes 1 --max-steps 700"
        " --videos 0 --workers 1",
        "runs/mine": "eval --policy my_policy.py:MyPolicy --tasks task.yaml --episodes 2 --seed 50"
        """ --policy-kwargs '{"speed": 0.2}' --replan 5 --max-steps 20 --videos 0""",
        "runs/robot": "run --robot simulated --policy my_policy.py:MyPolicy --tasks brief_task.yaml"
        " --trials 1 --unattended --videos 0",
    },
    SECOND: {
        "store": "generate --tasks task.yaml --episodes 2 --pause 0.5 --split look.yaml"
        " --dials delay=2 --workers 1",
        "hdf5": "export store --format hdf5 --episodes 1 --image-size 6 --workers 1",
        "lerobot": "export store --format lerobot --episodes 1 --image-size 64 --cameras scene"
        " --workers 1",
        "planner": "train planner store --recipe tutorial --changes planner_changes.yaml"
        " --workers 1",
        "curator": "train planner store --base planner --recipe curator"
        " --changes curator_changes.yaml --workers 1",
        "executor": "train executor store --recipe flow-grounded --changes executor_changes.yaml"
        " --workers 1",
        "plain-executor": "train executor store --changes plain_executor_changes.yaml --workers 1",
        "runs/oracle": "eval --planner oracle --tasks where --dials delay=15 --split unseen"
        " --episodes 1 --videos 0 --workers 1",
        "runs/script": "eval --planner oracle --tasks shown.yaml --episodes 1 --videos 0"
        " --workers 1",
        "runs/planner": "eval --planner planner --tasks task.yaml --episodes 2 --videos 0"
        " --split look.yaml --planner-hz 2 --planner-delay 0.25 --max-steps 100",
        "runs/learned": "eval --planner curator --executor executor --tasks task.yaml --episodes 2"
        " --max-steps 30 --videos 1",
        "runs/shipped": "eval --planner predimem --tasks task.yaml --episodes 2 --max-steps 100"
        " --videos 0 --workers 1",
        "runs/mine": "eval --planner mine.py:Planner --memory mine.py:EverySecond --tasks task.yaml"
        " --episodes 2 --seed 50 --max-steps 120 --videos 0",
        "runs/robot": "run --robot simulated --policy mine.py:Policy --tasks brief_task.yaml"
        " --trials 1 --unattended --videos 0",
        "curve": "curve --vary delay=1,2 --policy idle --tasks task.yaml --episodes 1 --max-steps 5"
        " --workers 1",
        "scored": "score hdf5 --planner planner",
    },
}
