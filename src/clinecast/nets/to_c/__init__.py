"""Records array code for fixed shapes, and writes it as C99 that needs no heap.

ONNX-to-C generators keep every intermediate array, which for the eddy warning is several times a
microcontroller's RAM. Here most are never stored, and the rest share one arena.
"""
