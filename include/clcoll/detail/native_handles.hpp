#pragma once
// OpenCL's handle types, declared as <CL/cl.h> does, so that a program which shares nothing needs no OpenCL header.

using cl_command_queue = struct _cl_command_queue*;
using cl_context = struct _cl_context*;
using cl_mem = struct _cl_mem*;
