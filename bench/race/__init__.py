"""What the speed benchmarks share: a site to read, the contenders, and the report."""
