"""Support vector regression and neural networks. Both are stored as layers."""
