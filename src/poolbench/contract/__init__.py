"""What every pooling method must do, as checks that our tests and `poolbench check` share."""
