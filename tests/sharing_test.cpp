// Queues and buffers shared with other OpenCL code, for which Boost.Compute stands.

#include "support/host_inputs.hpp"

#include <clcoll/interop/boost_compute.hpp>

#include <boost/compute/kernel.hpp>
#include <boost/compute/program.hpp>

using namespace clcoll;
using namespace test;

namespace compute = boost::compute;

namespace {

using Long = std::int64_t;

/// A queue that clcoll did not make, in another OpenCL context.
compute::command_queue foreign_queue(cl_command_queue_properties properties = 0) {
    const compute::device device = interop::queue_of().get_device();
    static const compute::context context(device); // On Intel's runtime, a queue does not keep its context valid.
    return {context, device, properties};
}

compute::buffer buffer_of(Words words, cl_mem_flags flags = CL_MEM_READ_WRITE) {
    return {interop::queue_of().get_context(), words.size() * sizeof(Word), flags | CL_MEM_COPY_HOST_PTR, words.data()};
}

/// Reads as other code would: on the shared queue, with no other wait.
Words read_back(cl_mem memory, std::size_t n) {
    Words words(n);
    interop::queue_of().enqueue_read_buffer(compute::buffer(memory), 0, n * sizeof(Word), words.data());
    return words;
}

const std::string stirring_source = R"(
    kernel void stir(global uint* words, int times) {
        uint x = words[get_global_id(0)];
        for (int k = 0; k < times; ++k) x = x * 5 + 1;
        words[get_global_id(0)] = x;
    })";

/// Takes long enough that a command which did not wait for it would run first.
constexpr int many_times = 20'000;

Words stirred_many_times(const Words& words) {
    Affine all{1, 0};
    for (int k = 0; k < many_times; ++k) all = compose(all, Affine{5, 1});
    return mapped(words, [all](Word x) { return all.first * x + all.second; });
}

void stir_slowly(WordArray& a) {
    a = a.map([](auto x) { return loop(many_times).fold(x, [](auto y, auto) { return stir(y); }); });
}

/// Each side in turn changes the memory slowly and the other follows at once, with no wait between them.
template <class Vector>
void check_takes_turns(WordArray& array, Vector& vector, Words expected) {
    compute::command_queue queue = interop::queue_of();
    compute::kernel kernel(compute::program::build_with_source(stirring_source, queue.get_context()), "stir");
    kernel.set_args(vector.get_buffer(), many_times);
    const Meter meter;
    for (int round = 0; round < 2; ++round) { // The second has no builds to slow the host down.
        queue.enqueue_1d_range_kernel(kernel, 0, vector.size(), 64);
        const CLScalar<std::uint64_t> sum = array.sum();
        stir_slowly(array);
        const WordArray reader = array.map(stir);
        queue.enqueue_1d_range_kernel(kernel, 0, vector.size(), 64);
        stir_slowly(array);
        const Words seen = read_back(vector.get_buffer().get(), vector.size());

        expected = stirred_many_times(expected);
        CHECK_RESULT(sum, total_of(expected));
        expected = stirred_many_times(expected);
        CHECK_RESULT(reader, mapped(expected, stir));
        expected = stirred_many_times(stirred_many_times(expected));
        CHECK_RESULT(seen, expected);
    }
    CHECK(meter(&Stats::bytes_uploaded) == 0);
    CHECK(array.native() == vector.get_buffer().get());
}

/// `a` holds 1, 2, 3, 4 in `memory`.
void check_writes_through(WordArray& a, cl_mem memory) {
    const auto check = [&](const Words& expected) {
        CHECK_RESULT(read_back(memory, 4), expected);
        CHECK_RESULT(a, expected);
    };
    a = a.reverse();
    check({4, 3, 2, 1});
    a = a.map(stir);
    check({21, 16, 11, 6});
    a = 7U;
    check({7, 7, 7, 7});
    a += 2U;
    check({9, 9, 9, 9});
    a[1] = 0U;
    check({9, 0, 9, 9});
    a.assign(2, WordArray{5, 6});
    check({9, 0, 5, 6});
    parallel_for(4, [&](auto i) { a[i] += 1U; });
    check({10, 1, 6, 7});
    Kernel(stirring_source, "stir").launch(4, 4, writes(a), 1);
    check({51, 6, 31, 36});
}

} // namespace

TEST_CASE("an adopted queue runs clcoll's work on Boost.Compute's vectors", "[sharing]") {
    compute::command_queue queue = foreign_queue();
    const Context context = interop::context_for(queue);
    CHECK(context.native() == queue.get());
    CHECK(context.devices().front().name() == profile_device().name());
    const ScopedContext use(context);

    const Words words = random_words(1024);
    compute::vector<Word> vector(words.begin(), words.end(), queue);
    WordArray array = interop::as_array(vector);
    check_takes_turns(array, vector, words);

    compute::vector<Word> none(queue.get_context());
    CHECK(interop::as_array(none).empty());
}

TEST_CASE("Boost.Compute works on an array in place", "[sharing]") {
    const Words words = random_words(1024);
    WordArray array(words);
    interop::SharedVector<Word> vector = interop::as_vector(array);
    CHECK(vector.size() == words.size());
    check_takes_turns(array, vector, words);

    WordArray none;
    CHECK(interop::as_vector(none).empty());
}

TEST_CASE("what cannot be shared is refused", "[sharing]") {
    CHECK_ERROR(UsageError, "queue null", Context::adopt(nullptr));
    CHECK_ERROR(UsageError, "in order", Context::adopt(foreign_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get()));
    CHECK_ERROR(UsageError, "cl_mem null", WordArray::adopt(nullptr, 1));
    const compute::buffer foreign(foreign_queue().get_context(), 16);
    CHECK_ERROR(UsageError, "another context Context::adopt", WordArray::adopt(foreign.get(), 4));
    CHECK_ERROR(UsageError, "12 4 elements", WordArray::adopt(buffer_of({1, 2, 3}).get(), 4));
    CHECK_ERROR(UsageError, "-1", WordArray::adopt(buffer_of({1}).get(), -1));
    CHECK_ERROR(UsageError, "read", WordArray::adopt(buffer_of({1}, CL_MEM_WRITE_ONLY).get(), 1));
    CLArray<Affine> pairs{{1, 2}};
    CHECK_ERROR(UsageError, "native 2", pairs.native(2));
    CHECK_RESULT(read_back(pairs.native(1), 1), {2});
}

TEST_CASE("a GPU refuses to adopt misaligned host memory", "[sharing]") {
    const FreshContext context({}, device_posing_as_gpu());
    alignas(16) std::array<unsigned, 8> host{};
    const compute::buffer shifted(compute::command_queue(context.native()).get_context(), 16, CL_MEM_USE_HOST_PTR,
                                  &host[1]);
    CHECK_ERROR(UsageError, "aligned 16", WordArray::adopt(shifted.get(), 4));
}

TEST_CASE("writes go to adopted and native memory", "[sharing]") {
    const compute::buffer buffer = buffer_of({1, 2, 3, 4, junk});
    WordArray adopted = WordArray::adopt(buffer.get(), 4);
    check_writes_through(adopted, buffer.get());
    CHECK(read_back(buffer.get(), 5).back() == junk);

    WordArray own{1, 2, 3, 4};
    const WordArray copy = own;
    const WordView view = own.map(stir);
    check_writes_through(own, own.native());
    CHECK_RESULT(copy, {1, 2, 3, 4});
    CHECK_RESULT(view, {6, 11, 16, 21});
}

TEST_CASE("another array or another length parts an array from its buffer", "[sharing]") {
    const compute::buffer buffer = buffer_of({1, 2, 3});
    WordArray a = WordArray::adopt(buffer.get(), 3);
    a = WordArray{7, 8, 9};
    a = a.map(stir);
    CHECK_RESULT(a, {36, 41, 46});
    a = WordArray::adopt(buffer.get(), 3);
    a = a.take(2).map(stir);
    a = a.map(stir);
    CHECK_RESULT(a, {31, 56});
    CHECK_RESULT(read_back(buffer.get(), 3), {1, 2, 3});
}

TEST_CASE("operations that give a new array leave an adopted input alone", "[sharing]") {
    const compute::buffer buffer = buffer_of({3, 1, 2});
    // As a temporary, each has the only reference, which would let it reuse memory of clcoll's own.
    const auto adopted = [&buffer] { return WordArray::adopt(buffer.get(), 3); };
    CHECK_RESULT(adopted().map(stir).eval(), {16, 6, 11});
    CHECK_RESULT(adopted().sort(by_low_bits), {1, 2, 3});
    CHECK_RESULT(adopted().scatter(WordArray{1}, WordArray{9}), {3, 9, 2});
    CHECK_RESULT(iterate(adopted(), 2, [](const WordArray& x, Long) { return x.map(stir); }), {81, 31, 56});
    WordArray evaluated = adopted().eval();
    evaluated = evaluated.map(stir);
    CHECK_RESULT(evaluated, {16, 6, 11});
    CHECK_RESULT(read_back(buffer.get(), 3), {3, 1, 2});
}

TEST_CASE("memory that is shared only for reading is never written", "[sharing]") {
    const auto check = [](WordArray& a, const compute::buffer& buffer) {
        a[0] = 0U;
        a = a.map(stir);
        CHECK_RESULT(a, {1, 11, 16});
        CHECK_RESULT(read_back(buffer.get(), 3), {1, 2, 3});
    };
    const compute::buffer read_only = buffer_of({1, 2, 3}, CL_MEM_READ_ONLY);
    WordArray adopted = WordArray::adopt(read_only.get(), 3);
    check(adopted, read_only);
    WordArray own{1, 2, 3};
    check(own, compute::buffer(std::as_const(own).native()));
}

TEST_CASE("a shared buffer outlives either owner", "[sharing]") {
    const FreshContext context;
    const Words words = random_words(1000);
    WordArray a(words);
    const compute::buffer retained(a.native());
    a = WordArray();
    context.finish();
    const auto later = tabulate(8, [&](Long) { return WordArray(Words(words.size(), junk)); });
    context.finish();
    CHECK_RESULT(read_back(retained.get(), words.size()), words);

    const WordArray adopted = WordArray::adopt(buffer_of(words).get(), 1000);
    CHECK_RESULT(adopted, words);
}
