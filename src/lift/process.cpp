#include "lift/process.hpp"

#include "base/own_memory.hpp"

#include <boost/core/demangle.hpp>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace clcoll::detail::lifting {
namespace {

template <class T>
const T* pointer_to(Address address) {
    return reinterpret_cast<const T*>(address); // NOLINT(performance-no-int-to-ptr): machine code has only numbers
}

Address end_of_heap() { return reinterpret_cast<Address>(sbrk(0)); }

const Address early_end_of_heap = end_of_heap();

/// Most captures are on this thread's stack or the main heap, where they can be read without a system call.
bool is_surely_mapped(Address address, std::size_t size) {
    thread_local const StackBounds stack = stack_of_this_thread();
    const auto lies_in = [&](Address first, Address end) {
        return address >= first && address < end && size <= end - address;
    };
    const auto frame = reinterpret_cast<Address>(__builtin_frame_address(0));
    return (frame >= stack.low && lies_in(frame, stack.high)) ||
           (early_end_of_heap != 0 && lies_in(early_end_of_heap, end_of_heap()));
}

std::span<const std::uint8_t> bytes_between(Address first, Address end) {
    return {pointer_to<std::uint8_t>(first), end - first};
}

} // namespace

// What is read may lie beside the user's objects, which a sanitizer would report.
__attribute__((no_sanitize("address", "thread"))) void read_mapped_word(Address address, std::size_t size, void* out) {
    for (std::size_t k = 0; k < size; ++k)
        static_cast<unsigned char*>(out)[k] = pointer_to<volatile unsigned char>(address)[k];
}

bool read_memory(Address address, std::size_t size, void* out) {
    if (size <= sizeof(std::uint64_t) && is_surely_mapped(address, size)) {
        read_mapped_word(address, size, out);
        return true;
    }
    return read_if_mapped(address, size, out);
}

bool is_readable(Address address) {
    char byte = 0;
    return read_memory(address, 1, &byte);
}

std::uint64_t closed_modules() {
    std::uint64_t count = 0;
    const auto note = [](dl_phdr_info* module, std::size_t /*size*/, void* out) {
        *static_cast<std::uint64_t*>(out) = module->dlpi_subs;
        return 1;
    };
    dl_iterate_phdr(note, &count);
    return count;
}

Modules::Modules() {
    const auto add_one = [](dl_phdr_info* module, std::size_t /*size*/, void* self) {
        static_cast<Modules*>(self)->add(*module);
        return 0;
    };
    dl_iterate_phdr(add_one, this);
}

void Modules::add(const dl_phdr_info& module) {
    modules_.push_back({module.dlpi_name, module.dlpi_addr});
    const auto own = static_cast<std::ptrdiff_t>(segments_.size());
    for (const ElfW(Phdr) & header : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
        const Address first = module.dlpi_addr + header.p_vaddr;
        const Segment segment{first, first + header.p_memsz, (header.p_flags & PF_W) == 0, (header.p_flags & PF_X) != 0,
                              modules_.size() - 1};
        if (header.p_type == PT_DYNAMIC) modules_.back().dynamic_section = first;
        if (header.p_type == PT_LOAD && (header.p_flags & PF_R) != 0) segments_.push_back(segment);
        // It lies within a writable segment, and so must be found first.
        if (header.p_type == PT_GNU_RELRO) segments_.insert(segments_.begin() + own, segment)->is_constant = true;
    }
}

const Modules::Segment* Modules::segment_of(Address address) const {
    const auto found = std::ranges::find_if(
        segments_, [address](const Segment& segment) { return address >= segment.first && address < segment.end; });
    return found != segments_.end() ? &*found : nullptr;
}

std::span<const std::uint8_t> Modules::constants_at(Address address) const {
    const Segment* segment = segment_of(address);
    return bytes_between(address, segment != nullptr && segment->is_constant ? segment->end : address);
}

std::span<const std::uint8_t> Modules::code_at(Address address) const {
    const Segment* segment = segment_of(address);
    return bytes_between(address, segment != nullptr && segment->is_code ? segment->end : address);
}

bool Modules::is_in_system_library(Address address) const {
    constexpr std::array<std::string_view, 9> names{"libc.so",    "libm.so", "libstdc++.so", "libc++",  "ld-linux",
                                                    "linux-vdso", "libasan", "libtsan",      "libubsan"};
    const Segment* segment = segment_of(address);
    if (segment == nullptr) return false;
    const std::string_view path = modules_[segment->module].path;
    const std::string_view file = path.substr(path.rfind('/') + 1);
    return std::ranges::any_of(names, [file](std::string_view name) { return file.starts_with(name); });
}

Modules::Import Modules::import_at(Address slot) const {
    const Segment* segment = segment_of(slot);
    if (segment == nullptr || modules_[segment->module].dynamic_section == 0) return {};
    const Module& module = modules_[segment->module];
    std::array<Address, DT_NUM> entries{};
    for (const auto* entry = pointer_to<ElfW(Dyn)>(module.dynamic_section); entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag < DT_NUM) entries[static_cast<std::size_t>(entry->d_tag)] = entry->d_un.d_ptr;
    }
    if (!holds(entries[DT_JMPREL]) || !holds(entries[DT_SYMTAB]) || !holds(entries[DT_STRTAB])) return {};
    for (const Elf64_Rela& relocation :
         std::span(pointer_to<Elf64_Rela>(entries[DT_JMPREL]), entries[DT_PLTRELSZ] / sizeof(Elf64_Rela))) {
        if (module.base + relocation.r_offset != slot || ELF64_R_TYPE(relocation.r_info) != R_X86_64_JUMP_SLOT)
            continue;
        const Elf64_Sym& symbol = pointer_to<Elf64_Sym>(entries[DT_SYMTAB])[ELF64_R_SYM(relocation.r_info)];
        const char* name = pointer_to<char>(entries[DT_STRTAB]) + symbol.st_name;
        return {name, resolve(module, slot, name)};
    }
    return {};
}

/// Until the first call, a slot leads to code that pushes its number for the loader.
Address Modules::resolve(const Module& module, Address slot, const char* name) const {
    constexpr std::array<std::uint8_t, 4> endbr64{0xf3, 0x0f, 0x1e, 0xfa};
    constexpr std::uint8_t push = 0x68;
    const Address target = *pointer_to<volatile Address>(slot);
    const std::span<const std::uint8_t> code = code_at(target);
    if (code.size() <= endbr64.size()) return target;
    if (code[std::ranges::equal(code.first(endbr64.size()), endbr64) ? endbr64.size() : 0] != push) return target;
    void* found = dlsym(RTLD_DEFAULT, name);
    if (found != nullptr || module.path.empty()) return reinterpret_cast<Address>(found);
    if (void* const library = dlopen(std::string(module.path).c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
        found = dlsym(library, name);
        dlclose(library);
    }
    return reinterpret_cast<Address>(found);
}

std::string name_of_function(Address address) {
    Dl_info symbol{};
    const bool is_named = dladdr(pointer_to<void>(address), &symbol) != 0 && symbol.dli_sname != nullptr;
    return is_named ? boost::core::demangle(symbol.dli_sname) : "a function of the C library";
}

} // namespace clcoll::detail::lifting
