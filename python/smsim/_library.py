"""smsim.h in ctypes."""

import ctypes
import functools
from ctypes import POINTER, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p

from smsim._installation import library_path

OK, FAILED, BAD_INPUT = range(3)


class Failure(ctypes.Structure):
    _fields_ = (("status", c_int), ("place", c_char * 1024), ("cause", c_char * 4096), ("remedy", c_char * 1024))


class Progress(ctypes.Structure):
    _fields_ = (
        ("kernels_done", c_size_t),
        ("kernels", c_size_t),
        ("blocks_done", c_uint64),
        ("blocks", c_uint64),
        ("cycle", c_uint64),
        ("program_is_running", c_bool),
        ("notice", c_char_p),
    )


ProgressFunction = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(Progress))


class Options(ctypes.Structure):
    _fields_ = (
        ("config", c_void_p),
        ("gpu", c_char_p),
        ("settings", POINTER(c_char_p)),
        ("setting_count", c_size_t),
        ("kernel_regex", c_char_p),
        ("launches", c_char_p),
        ("sample", c_bool),
        ("timing_only", c_bool),
        ("cold_cache", c_bool),
        ("serial", c_bool),
        ("unknown_opcodes_as_alu", c_bool),
        ("per_instruction", c_bool),
        ("max_cycles", c_uint64),
        ("threads", c_uint32),
        ("listing_warps", c_uint32),
        ("listing_blocks", c_uint32),
        ("listing_repeat", c_uint32),
        ("cubins", POINTER(c_char_p)),
        ("cubin_count", c_size_t),
        ("is_program", c_bool),
        ("arguments", POINTER(c_char_p)),
        ("allow_out_of_bounds", c_bool),
        ("program_output_to_stderr", c_bool),
        ("runtime_folder", c_char_p),
        ("progress", ProgressFunction),
        ("progress_context", c_void_p),
        ("first", c_uint32),
        ("stop_after", c_uint32),
        ("plugins", c_void_p),
        ("program_output", c_int),
        ("check", c_uint32),
        ("seeds", c_uint64),
    )


class Report(ctypes.Structure):
    _fields_ = (("text", c_char_p), ("json", c_char_p), ("csv", c_char_p), ("html", c_char_p))


class Sweep(ctypes.Structure):
    _fields_ = (
        ("axes", POINTER(c_char_p)),
        ("axis_count", c_size_t),
        ("plugins", POINTER(c_char_p)),
        ("plugin_count", c_size_t),
        ("results", c_char_p),
        ("more_inputs", POINTER(c_char_p)),
        ("more_input_count", c_size_t),
        ("baseline", c_char_p),
    )


class Share(ctypes.Structure):
    _fields_ = (
        ("inputs", POINTER(c_char_p)),
        ("input_count", c_size_t),
        ("sms", POINTER(c_char_p)),
        ("sms_count", c_size_t),
    )


class BlockNeeds(ctypes.Structure):
    _fields_ = (("threads", c_uint32), ("registers", c_uint32), ("shared_bytes", c_uint32))


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(library_path()))
    start, end = (c_size_t, c_char_p, POINTER(Options)), (POINTER(Report), POINTER(Failure))
    loaded.smsim_report_run_sized.argtypes = (*start, c_bool, *end)
    loaded.smsim_report_explain_sized.argtypes = (*start, *end)
    loaded.smsim_report_sweep_sized.argtypes = (*start, POINTER(Sweep), *end)
    loaded.smsim_report_occupancy_sized.argtypes = (c_size_t, POINTER(Options), POINTER(BlockNeeds), *end)
    loaded.smsim_report_share_sized.argtypes = (c_size_t, POINTER(Options), POINTER(Share), *end)
    loaded.smsim_report_gpus.argtypes = end
    loaded.smsim_report_free.argtypes = (POINTER(Report),)
    loaded.smsim_plugins_load.argtypes = (POINTER(c_char_p), c_size_t, POINTER(Failure))
    loaded.smsim_plugins_load.restype = c_void_p
    loaded.smsim_plugins_free.argtypes = (c_void_p,)
    return loaded
