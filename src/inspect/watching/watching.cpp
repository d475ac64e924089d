#include "inspect/watching/watching.hpp"

#include "base/restore.hpp"
#include "exec/bound_stage.hpp"
#include "exec/captures.hpp"
#include "inspect/watching/recording.hpp"
#include "runtime/programs/background_builds.hpp"
#include "split/distributor.hpp"
#include "trace/tracer.hpp"

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/watch.hpp>

#include <algorithm>
#include <optional>

namespace clcoll::detail {
namespace inspect {
namespace {

/// While a map is made only to be recorded. Its inputs were recorded when they ran for the real work.
thread_local bool is_repeating_work = false;

const ir::Function* watching_function_of(const graph::Node& node) {
    const ir::Function* function = node.as<graph::Map>() != nullptr      ? node.as<graph::Map>()->function.get()
                                   : node.as<graph::Filter>() != nullptr ? node.as<graph::Filter>()->predicate.get()
                                                                         : nullptr;
    return function != nullptr && function->watches && function->watches->recording ? function : nullptr;
}

/// A map's shape is that of the handle that made it, or else of the coordinates that it goes through.
std::int64_t columns_of(const graph::Node& node, const ir::Watches& watches) {
    const bool is_whole = count_elements("watch", watches.extents) == std::max(node.length.bound, node.part.whole);
    if (watches.extents.size() > 1 && is_whole) return watches.extents.back();
    const graph::Coordinates* grid = node.inputs.empty() ? nullptr : node.inputs[0]->as<graph::Coordinates>();
    return grid != nullptr && grid->extents.size() > 1 ? grid->extents.back() : 0;
}

/// What goes wrong in recording is told on the page, since a report must not change what the program does.
void record_or_tell(Recorder& recorder, const ir::Watches& watches, const std::function<void()>& record) {
    const timeline::ReportWork work("record watched values");
    runtime::BackgroundBuilds::end();
    try {
        record();
    } catch (const DeviceError&) {
        throw;
    } catch (const Error& error) {
        for (const ir::WatchSite& site : watches.sites)
            recorder.tell(site, std::string("A run could not be recorded: ") + error.what());
    }
}

/// The positions from `first` on of a map or filter.
void watch_node(Recorder& recorder, const graph::Node& node, std::int64_t first, const graph::Length& length,
                bool is_table) {
    const ir::Watches& watches = *watching_function_of(node)->watches;
    const std::size_t arity = node.as<graph::Map>() != nullptr ? node.as<graph::Map>()->arity : 1;
    record_or_tell(recorder, watches, [&] {
        graph::NodeList inputs;
        for (const NodePtr& input : as_span(node.inputs).first(arity))
            inputs.push_back(input->is_scalar ? input : graph::window(input, {.start = first}, nullptr, length));
        const NodePtr like = graph::indices(exec::engine_of(node), length);
        record(recorder,
               {*watches.recording,
                as_span(inputs),
                as_span(node.inputs).subspan(arity),
                {},
                {&length.bound, 1},
                *like,
                node.part.first + first,
                columns_of(node, watches),
                node.part},
               is_table);
    });
}

void watch_stage(const graph::Stage& stage) {
    const std::shared_ptr<Recorder> recorder = open_recorder();
    if (!recorder || stage.bound == 0 || is_repeating_work) return;
    using Use = graph::Fused::Use;
    const std::vector<Use>& uses = stage.fused->uses;
    // Inputs come before their users, so this ends at the node whose positions the stage goes through.
    graph::Length own_length;
    for (const Use& use : uses) own_length = use.walk == graph::Walk::in_order ? use.node->length : own_length;

    for (const Use& use : uses) {
        const graph::Node& node = *use.node;
        const ir::Function* function = watching_function_of(node);
        if (function == nullptr || &*std::ranges::find(uses, &node, &Use::node) != &use) continue;
        const bool is_table = std::ranges::any_of(uses, [&](const Use& other) {
            return other.node == &node &&
                   (other.walk == graph::Walk::scattered || other.walk != use.walk || other.offset != use.offset);
        });
        if (is_table) {
            watch_node(*recorder, node, 0, node.length, true);
        } else {
            watch_node(*recorder, node, use.offset, use.walk == graph::Walk::fixed ? graph::Length{} : own_length,
                       false);
        }
    }
}

void watch_statements(const exec::Statements& running, std::span<const std::int64_t> extents, const graph::Node* like) {
    const std::shared_ptr<Recorder> recorder = open_recorder();
    const std::int64_t items = count_elements("parallel_for", extents);
    if (!recorder || items == 0) return;
    record_or_tell(*recorder, *running.function().watches, [&] {
        const exec::Statements statements(nullptr, std::vector(extents.size(), Type::i64), running.body(),
                                          exec::Statements::Purpose::watching);
        ir::Function& function = statements.function();
        // A body that only watches has no array to tell its context.
        graph::EnginePtr engine = statements.engine();
        for (const auto& capture : function.captures)
            engine = engine ? engine : static_cast<const graph::Node*>(capture.get())->engine;
        if (!engine) engine = clcoll_engine(Context::current());
        const auto record_on = [&](const graph::EnginePtr& device) {
            const graph::NodeList captures = exec::bind_captures(function, items, device);
            graph::NodeList targets;
            for (const NodePtr* target : statements.handles()) {
                if (graph::reads_its_stores(function)) targets.push_back(*target);
            }
            const NodePtr positions =
                graph::indices(device, like != nullptr ? like->length : graph::Length{items, nullptr});
            record(*recorder,
                   {function,
                    {},
                    as_span(captures),
                    as_span(targets),
                    extents,
                    *positions,
                    0,
                    extents.size() > 1 ? extents.back() : 0},
                   false);
        };
        if (engine->team() == nullptr) return record_on(engine);
        const split::Distributor serves_captures(engine, split::Distributor::For::homes);
        record_on(engine->team()->members[engine->team()->home]);
    });
}

class WatchPass final : public exec::Observer {
public:
    void see(const graph::Stage& stage) const override { watch_stage(stage); }

    void see(const exec::Statements& body, std::span<const std::int64_t> extents,
             const graph::Node* like) const override {
        watch_statements(body, extents, like);
    }
};

constinit const WatchPass pass;

} // namespace

const exec::Observer& watch_pass() { return pass; }

void watch_map(const ir::Watches& watches, const std::function<NodePtr()>& make) {
    const std::shared_ptr<Recorder> recorder = open_recorder();
    if (!recorder) return;
    record_or_tell(*recorder, watches, [&] {
        const Restore<bool> repeating(is_repeating_work, true);
        const NodePtr map = make();
        watch_node(*recorder, *map, 0, map->length, false);
    });
}

} // namespace inspect

bool wants_watched_values() { return current_tracer() != nullptr || inspect::is_open(); }

void watch_values(const Label& label, std::span<const Value> fibers) {
    const std::shared_ptr<inspect::Recorder> recorder =
        current_tracer() == nullptr ? inspect::open_recorder() : nullptr;
    for (std::size_t k = 0; k < fibers.size(); ++k) {
        ir::WatchSite site{inspect::field_name(label, k, fibers.size()), label.file, label.line, fibers[k].type};
        if (current_tracer() != nullptr) {
            current_tracer()->watch(std::move(site), fibers[k]);
        } else if (recorder) {
            if (fibers[k].trace != 0) throw_value_is_traced();
            recorder->add_plain(site, inspect::to_double(fibers[k].type, fibers[k].bits));
        }
    }
}

void note_shape(const NodePtr& fresh_map, std::span<const std::int64_t> extents) {
    if (const ir::Function* function = inspect::watching_function_of(*fresh_map))
        function->watches->extents.assign(extents.begin(), extents.end());
}

} // namespace clcoll::detail
