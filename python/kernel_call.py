"""What crosses between the worker and a Python kernel: the structs of include/tlbench.h."""

import ctypes

MAX_RANK = 8


class Arg(ctypes.Union):
    _fields_ = [
        ("pointer", ctypes.c_void_p),
        ("integer", ctypes.c_int64),
        ("real", ctypes.c_double),
    ]


class Shape(ctypes.Structure):
    _fields_ = [
        ("dtype", ctypes.c_int),
        ("rank", ctypes.c_int),
        ("dims", ctypes.c_int64 * MAX_RANK),
    ]


class Call(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_size_t),
        ("args", ctypes.c_void_p),
        ("arg_count", ctypes.c_size_t),
        ("dtype", ctypes.c_int),
        ("threads", ctypes.c_int),
        ("parallel_for", ctypes.c_void_p),
        ("shapes", ctypes.c_void_p),
        ("stream", ctypes.c_void_p),
        ("backend", ctypes.c_char_p),
        ("device", ctypes.c_int),
        ("message", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
    ]


Strides = ctypes.c_int64 * MAX_RANK
