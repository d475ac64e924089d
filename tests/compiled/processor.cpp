#include "processor.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <vector>

extern "C" {
processor::Registers fuzzed_registers;
const void* fuzzed_code;
std::size_t fuzzed_vector_bytes;
void enter_fuzzed_code();
void leave_fuzzed_code();
}

asm(R"(
    .macro each_vector move, kind, count, loads
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    .if \n < \count && \loads
    \move fuzzed_registers + 192 + 64 * \n(%rip), %\kind\n
    .elseif \n < \count
    \move %\kind\n, fuzzed_registers + 192 + 64 * \n(%rip)
    .endif
    .endr
    .endm

    .macro all_vectors loads
    cmpq $32, fuzzed_vector_bytes(%rip)
    jb 1f
    je 2f
    each_vector vmovups, zmm, 32, \loads
    .irp n, 0,1,2,3,4,5,6,7
    .if \loads
    kmovq fuzzed_registers + 128 + 8 * \n(%rip), %k\n
    .else
    kmovq %k\n, fuzzed_registers + 128 + 8 * \n(%rip)
    .endif
    .endr
    jmp 3f
1:  each_vector movups, xmm, 16, \loads
    jmp 3f
2:  each_vector vmovups, ymm, 16, \loads
3:
    .endm

    .macro all_integers loads
    .set .Lplace, 0
    .irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15
    .if \loads
    mov fuzzed_registers + .Lplace(%rip), %\name
    .else
    mov %\name, fuzzed_registers + .Lplace(%rip)
    .endif
    .set .Lplace, .Lplace + 8
    .endr
    .endm

    .lcomm own_stack, 8
    .pushsection .text
    .globl enter_fuzzed_code, leave_fuzzed_code
enter_fuzzed_code:
    .irp name, rbx,rbp,r12,r13,r14,r15
    push %\name
    .endr
    mov %rsp, own_stack(%rip)
    all_vectors 1
    pushq fuzzed_registers + 2240(%rip)
    popfq
    all_integers 1
    jmp *fuzzed_code(%rip)
leave_fuzzed_code:
    all_integers 0
    mov own_stack(%rip), %rsp
    pushfq
    popq fuzzed_registers + 2240(%rip)
    all_vectors 0
    .irp name, r15,r14,r13,r12,rbp,rbx
    pop %\name
    .endr
    ret
    .popsection
)");

namespace processor {
namespace {

sigjmp_buf after_signal;

std::uint8_t* prepare_page() {
    static std::vector<char> signal_stack(1 << 18);
    const stack_t stack{signal_stack.data(), 0, signal_stack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { siglongjmp(after_signal, 1); };
    action.sa_flags = SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGILL, SIGFPE, SIGSEGV, SIGBUS}) sigaction(signal, &action, nullptr);
    return static_cast<std::uint8_t*>(
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

} // namespace

std::size_t vector_bytes() { return __builtin_cpu_supports("avx512bw") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16; }

bool run(std::span<const std::uint8_t> code, Registers& registers) {
    static std::uint8_t* const page = prepare_page();
    constexpr std::array<std::uint8_t, 6> jump_through_next_word{0xff, 0x25, 0, 0, 0, 0};
    void (*const back)() = leave_fuzzed_code;
    std::memcpy(std::ranges::copy(jump_through_next_word, std::ranges::copy(code, page).out).out,
                static_cast<const void*>(&back), sizeof back);
    fuzzed_code = page;
    fuzzed_vector_bytes = vector_bytes();
    fuzzed_registers = registers;
    if (sigsetjmp(after_signal, 0) != 0) return false;
    enter_fuzzed_code();
    registers = fuzzed_registers;
    return true;
}

} // namespace processor
