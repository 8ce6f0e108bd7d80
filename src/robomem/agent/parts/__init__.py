"""The built-in planners and policies. They use the same protocols as anyone's."""
