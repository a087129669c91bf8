"""A model as one fused, vectorised loop, compiled by llvmlite."""
