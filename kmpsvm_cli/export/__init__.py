"""Writing a model for programs that have no Python: a C header, in floating point or integers, or an ONNX graph."""
