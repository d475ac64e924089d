#include <clcoll/detail/listed_fields.hpp>
#include <clcoll/errors.hpp>

#include <string>

namespace clcoll::detail {

void throw_unlisted_field(const char* struct_name) {
    throw UsageError(std::string("CLCOLL_STRUCT must list every field of ") + struct_name +
                     ", those of its base classes too; one left out would be lost");
}

} // namespace clcoll::detail
