"""The functions that `robomem` exports. Each command parses its arguments and calls one."""
