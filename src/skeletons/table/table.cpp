#include "skeletons/table/table.hpp"

namespace clcoll::detail::skeletons {

FilledTable fill_table(runtime::Engine& engine, const Job& job, const TableShape& shape) {
    using runtime::by_value;
    StageLauncher launcher(engine, job);
    // The flags follow the last copy.
    const std::int64_t end = shape.copies * shape.words_of_copy();
    const array::FiberPtr words = array::make_zeros(engine, Type::u64, end + 1);
    launcher.bind({&words, 1});
    launcher.launch(shape.copies > 1 ? shape.copies : launcher.groups(),
                    {by_value(shape.width), by_value(shape.slot_step()), by_value(shape.word_step()),
                     by_value(shape.copies > 1 ? shape.words_of_copy() : 0), by_value(end)});
    words->statuses() = launcher.statuses();
    std::uint32_t flags = 0;
    engine.count_host_wait();
    engine.download(words->buffer(), end * ir::byte_size(Type::u64), sizeof flags, &flags);
    return {words, (flags & misfit_flag) != 0, (flags & full_flag) != 0, (flags & repeat_flag) != 0};
}

} // namespace clcoll::detail::skeletons
