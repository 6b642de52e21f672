"""Many inputs, over many cores or machines."""
