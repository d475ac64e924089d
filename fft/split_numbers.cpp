#include "split_numbers.hpp"

#include <fmt/core.h>

#include <regex>
#include <string>

namespace clcoll::detail::fourier {
namespace {

constexpr cl_uint added_parameters = 2;

constexpr const char* accessors = R"(
#define READ(i) (inputs_im ? ({0}2)(((__global {0}*)both_in)[i], inputs_im[i]) : both_in[i])
#define WRITE(i, value) do {{ const {0}2 z = (value); \
    if (outputs_im) {{ ((__global {0}*)both_out)[i] = z.x; outputs_im[i] = z.y; }} else both_out[i] = z; }} while (0)
)";

/// The two buffers get new names, so a use that is not rewritten here fails to build.
std::string with_split_numbers(std::string text) {
    const char* const real = current_transform.has_doubles ? "double" : "float";
    text = std::regex_replace(
        text, std::regex(R"(\((__global \w+\*) inputs, (__global \w+\*) outputs)"),
        fmt::format("(__global {0}* inputs_im, __global {0}* outputs_im, $1 both_in, $2 both_out", real));
    text = std::regex_replace(text, std::regex(R"(\binputs\[([^\]]+)\])"), "READ($1)");
    text = std::regex_replace(text, std::regex(R"(\boutputs\[([^\]]+)\] ?= ?([^;]+);)"), "WRITE($1, $2);");
    return fmt::format(accessors, real) + text;
}

} // namespace

cl_program create_split_program(cl_context context, cl_uint /*count*/, const char** texts, const std::size_t* lengths,
                                cl_int* code) {
    const std::string text = with_split_numbers({texts[0], lengths[0]});
    const char* start = text.c_str();
    return clCreateProgramWithSource(context, 1, &start, nullptr, code);
}

cl_int set_split_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    if (index < added_parameters) {
        cl_mem imaginary = nullptr;
        for (const SplitNumbers& numbers : {current_transform.input, current_transform.output}) {
            if (numbers.real == *static_cast<const cl_mem*>(value)) imaginary = numbers.imaginary;
        }
        const cl_int code = clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&imaginary));
        if (code != CL_SUCCESS) return code;
    }
    return clSetKernelArg(kernel, index + added_parameters, size, value);
}

} // namespace clcoll::detail::fourier
