"""Measures the product. Run each from the repository's root: python -m benchmarks.skill.pool"""
