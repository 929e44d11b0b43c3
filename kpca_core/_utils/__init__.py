"""What every room of the core shares: arrays, checks, errors, threads and progress."""
