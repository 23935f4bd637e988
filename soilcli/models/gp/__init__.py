"""Tree genetic programming with the settings of GPdotNET, on compiled kernels."""
