"""`bench --wide`: timing every chat command, command, RPC and page, on a usual installation and on a large one."""
