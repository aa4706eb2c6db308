"""The bounds on input. Past one of them kubevet refuses, and names it."""

FILE_BYTES = 512 * 1024 * 1024
NESTING = 200
ALIAS_NODES = 1_000_000
SCRIPT_SECONDS = 10
SCRIPT_BYTES = 1024 * 1024 * 1024
RENDER_SECONDS = 120
CEL_COST = 5_000_000  # about one for each character that a rule builds
NETWORK_SECONDS = 20
