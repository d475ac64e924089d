#pragma once
// Arrow's C interfaces, and the core's side of them. The specification fixes these structs and their guards, so that
// any number of libraries can declare them in one program.

#include <clcoll/detail/core.hpp>

#include <cstdint>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming, modernize-macro-to-enum)
extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char* format;
    const char* name;
    const char* metadata;
    std::int64_t flags;
    std::int64_t n_children;
    ArrowSchema** children;
    ArrowSchema* dictionary;
    void (*release)(ArrowSchema*);
    void* private_data;
};

struct ArrowArray {
    std::int64_t length;
    std::int64_t null_count;
    std::int64_t offset;
    std::int64_t n_buffers;
    std::int64_t n_children;
    const void** buffers;
    ArrowArray** children;
    ArrowArray* dictionary;
    void (*release)(ArrowArray*);
    void* private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
    int (*get_next)(ArrowArrayStream*, ArrowArray*);
    const char* (*get_last_error)(ArrowArrayStream*);
    void (*release)(ArrowArrayStream*);
    void* private_data;
};
#endif
}
// NOLINTEND(readability-identifier-naming, modernize-macro-to-enum)

namespace clcoll::detail {

/// An element type, or a part of one, as Arrow sees it.
struct Column {
    enum class Kind : std::uint8_t { number, by_name, by_position, list };

    /// Gives the parts of a tuple these names, or makes any other column the one part of a table.
    void rename(const char* operation, const std::vector<std::string>& names);

    Kind kind = Kind::number;
    Type type = Type::none;
    std::vector<Column> parts = {};
    std::string name = {};
};

NodePtr import_batch(const Column& wanted, const ArrowSchema& schema, const ArrowArray& array);
NodePtr import_stream(const Column& wanted, ArrowArrayStream& stream);

/// `values` is stored. `presence` may be null, and else says which of them are not null.
void export_batch(const Column& column, const NodePtr& values, const NodePtr& presence, ArrowSchema& schema,
                  ArrowArray& array);
void export_stream(const Column& column, const NodePtr& values, const NodePtr& presence, ArrowArrayStream& stream);

} // namespace clcoll::detail
