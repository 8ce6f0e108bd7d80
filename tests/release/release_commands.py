"""The commands with which robomem 0.1.0 wrote each folder of `files`, in order."""

COMMANDS = {
    "store": "generate --tasks task.yaml --episodes 2 --pause 0.5 --workers 1",
    "hdf5": "export store --format hdf5 --episodes 1 --image-size 6 --workers 1",
    "lerobot": "export store --format lerobot --episodes 1 --image-size 64 --cameras scene"
    " --workers 1",
    "planner": "train planner store --recipe tutorial --changes planner_changes.yaml --workers 1",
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
}
