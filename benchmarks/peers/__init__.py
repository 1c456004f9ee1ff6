"""What a careful user would write without poolbench. Each module runs as a command."""
