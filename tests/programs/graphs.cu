// Graphs, against the runtime's manual. The first argument picks a group of checks, and the second is a seed.
#include "check.cuh"

#include <atomic>
#include <cuda.h>
#include <string>
#include <thread>
#include <vector>

#if CUDART_VERSION >= 13000
#define LATER(name, version) name
#else
#define LATER(name, version) name##version
#endif

using Nodes = std::vector<cudaGraphNode_t>;

static cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking, int priority = 0)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithPriority(&stream, flags, priority));
    return stream;
}

static cudaEvent_t new_event()
{
    cudaEvent_t event;
    CUDA(cudaEventCreate(&event));
    return event;
}

static cudaGraph_t new_graph()
{
    cudaGraph_t graph;
    CUDA(cudaGraphCreate(&graph, 0));
    return graph;
}

static cudaGraphExec_t instantiated(cudaGraph_t graph, unsigned long long flags = 0)
{
    cudaGraphExec_t ready = nullptr;
    CUDA(cudaGraphInstantiateWithFlags(&ready, graph, flags));
    return ready;
}

static void run(cudaGraphExec_t ready)
{
    CUDA(cudaGraphLaunch(ready, 0));
    CUDA(cudaStreamSynchronize(0));
}

template <class Work> cudaGraph_t captured(Work work, cudaStream_t stream = new_stream())
{
    cudaGraph_t graph = nullptr;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work(stream);
    CUDA(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void follow(cudaStream_t later, cudaStream_t earlier)
{
    cudaEvent_t event = new_event();
    CUDA(cudaEventRecord(event, earlier));
    CUDA(cudaStreamWaitEvent(later, event));
    CUDA(cudaEventDestroy(event));
}

static Nodes nodes_of(cudaGraph_t graph)
{
    size_t count = 0;
    CUDA(cudaGraphGetNodes(graph, nullptr, &count));
    Nodes nodes(count);
    CUDA(cudaGraphGetNodes(graph, nodes.data(), &count));
    return nodes;
}

static cudaGraphNode_t add(cudaGraph_t graph, Nodes before, cudaGraphNodeParams &parameters)
{
    cudaGraphNode_t node = nullptr;
    CUDA(LATER(cudaGraphAddNode, _v2)(&node, graph, before.data(), nullptr, before.size(), &parameters));
    return node;
}

template <class... Parameters>
cudaGraphNode_t add_kernel(cudaGraph_t graph, Nodes before, void (*kernel)(Parameters...),
                           Parameters... values)
{
    void *arguments[] = {&values...};
    cudaKernelNodeParams launch = {(void *)kernel, 1, 1, 0, arguments};
    cudaGraphNode_t node = nullptr;
    CUDA(cudaGraphAddKernelNode(&node, graph, before.data(), before.size(), &launch));
    return node;
}

template <class T> T *pinned(size_t count)
{
    T *array = nullptr;
    CUDA(cudaMallocHost(&array, count * sizeof(T)));
    return (T *)memset(array, 0, count * sizeof(T));
}

__global__ void append_digit(int *number, int digit)
{
    *number = *number * 10 + digit;
}

__global__ void sleep_for(unsigned ns)
{
    __nanosleep(ns);
}

// Each node of a random graph sets its own word from those of all that come before it.
constexpr int random_nodes = 20;
enum Kind { KERNEL, COPY, FILL, HOST, EMPTY, CHILD, KINDS };

struct Step {
    unsigned *words;
    int index;
    Kind kind;
    unsigned edges, ancestors, salt, delay_ns;

    __host__ __device__ unsigned mixed() const
    {
        unsigned value = salt + words[index];
        for (int i = 0; i < index; i++)
            value = ancestors >> i & 1 ? value * 0x9e3779b1 + words[i] : value;
        return value;
    }
    unsigned *copied() const
    {
        return words + 31 - __builtin_clz(ancestors);
    }
    void on_host()
    {
        words[index] = kind == COPY    ? *copied()
                       : kind == FILL  ? (salt & 0xff) * 0x01010101
                       : kind == EMPTY ? words[index]
                                       : mixed();
    }
};

__global__ void take_step(Step step)
{
    unsigned value = step.mixed();
    __nanosleep(step.delay_ns);
    step.words[step.index] = value;
}

static void step_on_host(void *step)
{
    ((Step *)step)->on_host();
}

static std::vector<Step> random_steps(unsigned *words)
{
    std::vector<Step> steps;
    for (int i = 0; i < random_nodes; i++) {
        unsigned edges = random_bits() & random_bits() & random_bits() & ((1U << i) - 1), ancestors = edges;
        for (int earlier = 0; earlier < i; earlier++)
            ancestors |= edges >> earlier & 1 ? steps[earlier].ancestors : 0;
        Kind kind = (Kind)(random_bits() % KINDS);
        steps.push_back({words, i, kind == COPY && !edges ? KERNEL : kind, edges, ancestors, 0,
                         (unsigned)(random_bits() % 8000)});
    }
    return steps;
}

// The nodes are added in a random order, and the edges afterwards.
static cudaGraph_t built(std::vector<Step> &steps, const std::vector<int> &order)
{
    cudaGraph_t graph = new_graph();
    Nodes nodes(random_nodes), from, to;
    for (int i : order) {
        Step &step = steps[i];
        cudaMemsetParams fill = {step.words + i, 0, step.salt & 0xff, 1, 4, 1};
        cudaHostNodeParams host = {step_on_host, &step};
        cudaGraph_t child = new_graph();
        add_kernel(child, {}, take_step, step);
        if (step.kind == KERNEL)
            nodes[i] = add_kernel(graph, {}, take_step, step);
        else
            CUDA(step.kind == COPY    ? cudaGraphAddMemcpyNode1D(&nodes[i], graph, nullptr, 0, step.words + i,
                                                                 step.copied(), 4, cudaMemcpyDefault)
                 : step.kind == FILL  ? cudaGraphAddMemsetNode(&nodes[i], graph, nullptr, 0, &fill)
                 : step.kind == HOST  ? cudaGraphAddHostNode(&nodes[i], graph, nullptr, 0, &host)
                 : step.kind == EMPTY ? cudaGraphAddEmptyNode(&nodes[i], graph, nullptr, 0)
                                      : cudaGraphAddChildGraphNode(&nodes[i], graph, nullptr, 0, child));
        CUDA(cudaGraphDestroy(child));
    }
    for (int i = 0; i < random_nodes * random_nodes; i++) {
        if (steps[i / random_nodes].edges >> i % random_nodes & 1)
            from.push_back(nodes[i % random_nodes]), to.push_back(nodes[i / random_nodes]);
    }
    CUDA(LATER(cudaGraphAddDependencies, _v2)(graph, from.data(), to.data(), nullptr, from.size()));
    return graph;
}

static void capture_steps(std::vector<Step> &steps, const std::vector<int> &order, cudaStream_t first)
{
    static cudaStream_t streams[] = {new_stream(), new_stream(), new_stream(), new_stream(), new_stream()};
    std::vector<cudaEvent_t> events;
    for (cudaStream_t stream : streams)
        follow(stream, first);
    for (Step &step : steps) {
        cudaStream_t stream = streams[order[step.index] % std::size(streams)];
        for (int earlier = 0; earlier < step.index; earlier++)
            CUDA(step.edges >> earlier & 1 ? cudaStreamWaitEvent(stream, events[earlier]) : cudaSuccess);
        unsigned *own = step.words + step.index;
        if (step.kind == KERNEL || step.kind == CHILD)
            take_step<<<1, 1, 0, stream>>>(step);
        CUDA(step.kind == COPY   ? cudaMemcpyAsync(own, step.copied(), 4, cudaMemcpyDefault, stream)
             : step.kind == FILL ? cudaMemsetAsync(own, step.salt & 0xff, 4, stream)
             : step.kind == HOST ? cudaLaunchHostFunc(stream, step_on_host, &step)
                                 : cudaGetLastError());
        events.push_back(new_event());
        CUDA(cudaEventRecord(events.back(), stream));
    }
    for (cudaStream_t stream : streams)
        follow(first, stream);
}

// Two launches in different streams, an update while they are under way, and a third launch.
static void check_random_graphs()
{
    cudaStream_t streams[] = {new_stream(), new_stream()};
    for (int round = 0; round < 12; round++) {
        unsigned *words = pinned<unsigned>(random_nodes), expected[random_nodes] = {};
        std::vector<Step> steps[2] = {random_steps(words)};
        steps[1] = steps[0];
        std::vector<int> order;
        for (int i = 0; i < random_nodes; i++)
            order.insert(order.begin() + random_bits() % (i + 1), i);
        cudaGraph_t graphs[2];
        for (int i = 0; i < 2; i++) {
            for (Step &step : steps[i])
                step.salt = (unsigned)random_bits();
            graphs[i] = round % 2 ? built(steps[i], order)
                                  : captured([&](cudaStream_t s) { capture_steps(steps[i], order, s); });
        }
        cudaGraphExec_t ready = instantiated(graphs[0]);
        cudaGraphExecUpdateResultInfo outcome;
        for (int launch = 0; launch < 3; launch++) {
            CUDA(launch == 2 ? cudaGraphExecUpdate(ready, graphs[1], &outcome) : cudaSuccess);
            CUDA(cudaGraphLaunch(ready, streams[launch % 2]));
            for (Step step : steps[launch / 2]) {
                step.words = expected;
                step.on_host();
            }
        }
        CUDA(cudaGraphDestroy(graphs[0]));
        CUDA(cudaGraphDestroy(graphs[1]));
        CUDA(cudaGraphExecDestroy(ready));
        CUDA(cudaStreamSynchronize(streams[0]));
        CHECK(!memcmp(words, expected, sizeof expected), "in round %d", round);
    }
}

static cudaStreamCaptureStatus state_of(cudaStream_t stream)
{
    cudaStreamCaptureStatus state;
    CUDA(cudaStreamIsCapturing(stream, &state));
    return state;
}

// The mistake fails, and the capture then ends with that error and no graph.
template <class Mistake> void check_ends_with(cudaError_t error, Mistake mistake)
{
    cudaStream_t stream = new_stream(cudaStreamDefault);
    cudaGraph_t graph = new_graph();
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    mistake(stream);
    CHECK(state_of(stream) == (error == cudaErrorStreamCaptureInvalidated ? cudaStreamCaptureStatusInvalidated
                                                                          : cudaStreamCaptureStatusActive));
    FAILS_WITH(error, cudaStreamEndCapture(stream, &graph));
    CHECK(!graph && state_of(stream) == cudaStreamCaptureStatusNone);
}
#define INVALIDATES(error, call)                                                                             \
    check_ends_with(cudaErrorStreamCaptureInvalidated, [&](cudaStream_t s) { FAILS_WITH(error, call); })

static void check_capture_errors()
{
    int *number = pinned<int>(1);
    void *memory;
    cudaEvent_t event = new_event();
    cudaStream_t other = new_stream();
    cudaGraph_t graph;
    INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(s));
    INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaStreamQuery(s));
    INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaDeviceSynchronize());
    INVALIDATES(cudaErrorStreamCaptureUnsupported, cudaMalloc(&memory, 4));
    INVALIDATES(cudaErrorStreamCaptureImplicit, cudaMemsetAsync(number, 0, 4, cudaStreamLegacy));
    INVALIDATES(cudaErrorCapturedEvent, (cudaEventRecord(event, s), cudaEventQuery(event)));
    INVALIDATES(cudaErrorStreamCaptureUnmatched, (follow(other, s), cudaStreamEndCapture(other, &graph)));
    INVALIDATES(cudaErrorStreamCaptureInvalidated, (cudaStreamQuery(s), cudaMemsetAsync(number, 0, 4, s)));
    sleep_for<<<1, 1, 0, other>>>(1000000);
    CUDA(cudaEventRecord(event, other));
    INVALIDATES(cudaErrorStreamCaptureIsolation, cudaStreamWaitEvent(s, event));
    check_ends_with(cudaErrorStreamCaptureUnjoined, [&](cudaStream_t s) {
        follow(other, s);
        append_digit<<<1, 1, 0, other>>>(number, 1);
    });
    CUDA(cudaStreamBeginCapture(other, cudaStreamCaptureModeRelaxed));
    CUDA(cudaEventRecord(event, other));
    INVALIDATES(cudaErrorStreamCaptureMerge, cudaStreamWaitEvent(s, event));
    FAILS_WITH(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(other, &graph));
    FAILS_WITH(cudaErrorIllegalState, cudaStreamEndCapture(other, &graph));
    FAILS_WITH(cudaErrorStreamCaptureUnsupported,
               cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    finish_kernels();
    CHECK(*number == 0);
}

static void check_capture()
{
    int *number = pinned<int>(1), pageable = 0;
    void *memory;
    cudaGraph_t graph = captured([&](cudaStream_t s) {
        FAILS_WITH(cudaErrorIllegalState, cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
        cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
        CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
        CUDA(cudaMalloc(&memory, 4));
        CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
        append_digit<<<1, 2048, 0, s>>>(number, 9);
        CHECK(cudaGetLastError() != cudaSuccess && state_of(s) == cudaStreamCaptureStatusActive);
        CUDA(cudaMemcpyAsync(memory, &pageable, 4, cudaMemcpyHostToDevice, s));
        cudaStreamCaptureStatus state;
        cudaGraph_t so_far;
        const cudaGraphNode_t *last;
        size_t count;
        CUDA(LATER(cudaStreamGetCaptureInfo, _v3)(s, &state, nullptr, &so_far, &last, nullptr, &count));
        cudaGraphNode_t node = add_kernel(so_far, Nodes(last, last + count), append_digit, (int *)memory, 2);
        CUDA(LATER(cudaStreamUpdateCaptureDependencies, _v2)(s, &node, nullptr, 1,
                                                             cudaStreamSetCaptureDependencies));
        CUDA(cudaMemcpyAsync(&pageable, memory, 4, cudaMemcpyDeviceToHost, s));
    });
    cudaGraphExec_t ready = instantiated(graph);
    pageable = 1;
    CUDA(cudaGraphLaunch(ready, 0));
    run(ready);
    CHECK(pageable == 122 && nodes_of(graph).size() == 3, "%d", pageable);

    // Another thread may allocate beside a capture that is local to this one, but may not end it.
    CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
    std::thread([&] { CUDA(cudaMalloc(&memory, 4)); }).join();
    CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    cudaStream_t stream = new_stream();
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    std::thread([&] {
        FAILS_WITH(cudaErrorStreamCaptureWrongThread, cudaStreamEndCapture(stream, &graph));
    }).join();
    check_capture_errors();
}

static void check_structure(const char *dot_path)
{
    int *number = pinned<int>(1);
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t a = add_kernel(graph, {}, append_digit, number, 1),
                    b = add_kernel(graph, {a}, append_digit, number, 2),
                    c = add_kernel(graph, {b}, append_digit, number, 3), from[3], to[3], found;
    cudaGraphEdgeData data[3],
        early = {cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
    auto connect = LATER(cudaGraphAddDependencies, _v2), part = LATER(cudaGraphRemoveDependencies, _v2);
    FAILS_WITH(cudaErrorInvalidValue, connect(graph, &a, &b, nullptr, 1));
    CUDA(connect(graph, &c, &a, nullptr, 1));
    cudaGraphExec_t ready;
    cudaGraphInstantiateParams how = {};
    FAILS_WITH(cudaErrorInvalidValue, cudaGraphInstantiateWithParams(&ready, graph, &how));
    CHECK(how.result_out == cudaGraphInstantiateInvalidStructure && how.errNode_out);
    CUDA(part(graph, &c, &a, nullptr, 1));
    CUDA(cudaGraphClone(&clone, graph));
    CUDA(cudaGraphNodeFindInClone(&found, b, clone));
    CUDA(cudaGraphDestroyNode(found));
    size_t count = 3;
    CUDA(cudaGraphGetRootNodes(clone, from, &count));
    CHECK(count == 2 && !from[2] && nodes_of(graph).size() == 3);
    CUDA(connect(graph, &a, &c, &early, 1));
    count = 3;
    FAILS_WITH(cudaErrorLossyQuery, LATER(cudaGraphGetEdges, _v2)(graph, from, to, nullptr, &count));
    CUDA(LATER(cudaGraphNodeGetDependencies, _v2)(c, from, data, &count));
    CHECK(count == 2 && from[0] == b && from[1] == a && !data[0].type &&
          data[1].from_port == early.from_port);
    CUDA(cudaGraphDebugDotPrint(graph, dot_path, cudaGraphDebugDotFlagsVerbose));
    FAILS_WITH(cudaErrorOperatingSystem, cudaGraphDebugDotPrint(graph, "/", 0));
}

static void check_updates()
{
    int *number = pinned<int>(1), digit = 7;
    auto digits = [&](int count) {
        return captured([&](cudaStream_t s) {
            for (int i = 1; i <= count; i++)
                append_digit<<<1, 1, 0, s>>>(number, i);
        });
    };
    auto result_of = [&](cudaGraphExec_t ready) {
        *number = 0;
        run(ready);
        return *number;
    };
    cudaGraph_t graph = digits(3);
    Nodes nodes = nodes_of(graph);
    cudaGraphExec_t ready = instantiated(graph);
    cudaKernelNodeParams launch;
    CUDA(cudaGraphKernelNodeGetParams(nodes[1], &launch));
    CHECK(launch.func == append_digit && *(int *)launch.kernelParams[1] == 2);
    launch.kernelParams[1] = &digit;
    CUDA(cudaGraphKernelNodeSetParams(nodes[1], &launch));
    CHECK(result_of(ready) == 123 && result_of(instantiated(graph)) == 173);
    CUDA(cudaGraphExecKernelNodeSetParams(ready, nodes[2], &launch));
    CUDA(cudaGraphNodeSetEnabled(ready, nodes[0], false));
    CHECK(result_of(ready) == 27);
    cudaGraphExecUpdateResultInfo outcome;
    CUDA(cudaGraphExecUpdate(ready, digits(3), &outcome));
    CHECK(result_of(ready) == 23);
    CUDA(cudaGraphNodeSetEnabled(ready, nodes[0], true));
    FAILS_WITH(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(ready, digits(2), &outcome));
    CHECK(outcome.result == cudaGraphExecUpdateErrorTopologyChanged);
    cudaGraph_t other = digits(2);
    cudaGraphNode_t empty;
    CUDA(cudaGraphAddEmptyNode(&empty, other, &nodes_of(other)[1], 1));
    FAILS_WITH(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(ready, other, &outcome));
    CHECK(outcome.result == cudaGraphExecUpdateErrorNodeTypeChanged && outcome.errorNode == empty);
    CHECK(result_of(ready) == 123);

    cudaGraphNode_t child;
    CUDA(cudaGraphAddChildGraphNode(&child, other, &empty, 1, digits(3)));
    ready = instantiated(other);
    CUDA(cudaGraphExecChildGraphNodeSetParams(ready, child, graph));
    CHECK(result_of(ready) == 12173);
}

__global__ void set_from(cudaGraphConditionalHandle handle, int *value, int step)
{
    cudaGraphSetConditional(handle, *value += step);
}

static cudaGraph_t *add_conditional(cudaGraph_t graph, cudaGraphNode_t &last,
                                    cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type,
                                    unsigned size)
{
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
    parameters.conditional = {handle, type, size};
    last = add(graph, last ? Nodes{last} : Nodes{}, parameters);
    return parameters.conditional.phGraph_out;
}

// A WHILE node whose body counts down from `turns`, so a negative number never ends. With 0 the body is only
// a fill.
static void run_loop(int turns)
{
    int *left = pinned<int>(1);
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle again;
    CUDA(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
    cudaGraphNode_t loop = nullptr, fill;
    cudaGraph_t body = add_conditional(graph, loop, again, cudaGraphCondTypeWhile, 1)[0];
    cudaMemsetParams zero = {left, 0, 0, sizeof *left, 1, 1};
    if (turns)
        add_kernel(body, {}, set_from, again, left, -1);
    else
        CUDA(cudaGraphAddMemsetNode(&fill, body, nullptr, 0, &zero));
    cudaGraphExec_t ready = instantiated(graph);
    append_digit<<<1, 1>>>(left, 0);
    finish_kernels();
    for (int i = 0; i < 20; i++) {
        *left = turns;
        run(ready);
        CHECK(*left == 0, "%d", *left);
    }
}

// do { switch (--*left) { 0: 1; 1: 2; 2: 3 } if (*left) 4 else 5 } while (*left); 6
static void check_conditionals()
{
    int *number = pinned<int>(2), *left = number + 1;
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle again, which, whether;
    CUDA(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
    CUDA(cudaGraphConditionalHandleCreate(&which, graph));
    cudaGraphNode_t loop = nullptr;
    cudaGraph_t body = add_conditional(graph, loop, again, cudaGraphCondTypeWhile, 1)[0];
    add_kernel(graph, {loop}, append_digit, number, 6);
    CUDA(cudaGraphConditionalHandleCreate(&whether, body));
    cudaGraphNode_t last = add_kernel(body, {}, set_from, which, left, -1);
    cudaGraph_t *cases = add_conditional(body, last, which, cudaGraphCondTypeSwitch, 3);
    last = add_kernel(body, {last}, set_from, whether, left, 0);
    cudaGraph_t *branches = add_conditional(body, last, whether, cudaGraphCondTypeIf, 2);
    add_kernel(body, {last}, set_from, again, left, 0);
    for (int i = 0; i < 3; i++)
        add_kernel(cases[i], {}, append_digit, number, i + 1);
    add_kernel(branches[0], {}, append_digit, number, 4);
    cudaStream_t stream = new_stream();
    CUDA(
        cudaStreamBeginCaptureToGraph(stream, branches[1], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    append_digit<<<1, 1, 0, stream>>>(number, 5);
    CUDA(cudaStreamEndCapture(stream, nullptr));
    cudaGraphExec_t ready = instantiated(graph);
    *left = 4;
    run(ready);
    CHECK(*number == 43424156, "%d", *number);
    *number = 0, *left = 1;
    CUDA(cudaGraphLaunch(ready, stream));
    CUDA(cudaGraphExecDestroy(ready));
    CUDA(cudaGraphDestroy(graph));
    finish_kernels();
    CHECK(*number == 156, "%d", *number);
}

static size_t graph_bytes()
{
    size_t bytes = 1;
    CUDA(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &bytes));
    return bytes;
}

static void check_memory()
{
    constexpr size_t bytes = 8 << 20;
    int *number = pinned<int>(1), *first, *second;
    cudaGraph_t graph = captured([&](cudaStream_t s) {
        CUDA(cudaMallocAsync(&first, bytes, s));
        CUDA(cudaMemsetAsync(first, 0, 4, s));
        append_digit<<<1, 1, 0, s>>>(first, 4);
        CUDA(cudaMemcpyAsync(number, first, 4, cudaMemcpyDefault, s));
        CUDA(cudaFreeAsync(first, s));
        CUDA(cudaMallocAsync(&second, bytes, s));
        CUDA(cudaMemcpyAsync(second, number, 4, cudaMemcpyDefault, s));
    });
    cudaGraph_t clone;
    CHECK(first == second && graph_bytes() == 0 && cudaGraphClone(&clone, graph) && cudaGetLastError());
    cudaGraphExec_t ready = instantiated(graph), another;
    CHECK(cudaGraphInstantiateWithFlags(&another, graph, 0) && cudaGetLastError());
    CUDA(cudaGraphLaunch(ready, 0));
    append_digit<<<1, 1>>>(second, 2);
    CUDA(cudaMemcpy(number, second, 4, cudaMemcpyDefault));
    CHECK(*number == 42 && graph_bytes() == bytes);
    FAILS_WITH(cudaErrorInvalidValue, cudaGraphLaunch(ready, 0));
    CUDA(cudaFreeAsync(second, 0));
    run(ready);
    CUDA(cudaGraphExecDestroy(ready));
    ready = instantiated(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    run(ready);
    run(ready);
    CUDA(cudaDeviceGraphMemTrim(0));
    CHECK(graph_bytes() == bytes);
    CUDA(cudaFree(second));
    CUDA(cudaDeviceGraphMemTrim(0));
    CHECK(graph_bytes() == 0);
}

static void check_user_objects()
{
    static int *number = pinned<int>(1);
    static std::atomic<int> seen;
    cudaUserObject_t object;
    CUDA(cudaUserObjectCreate(
        &object, nullptr, [](void *) { seen = 10 + *number; }, 1, cudaUserObjectNoDestructorSync));
    cudaGraph_t graph = new_graph();
    add_kernel(graph, {add_kernel(graph, {}, sleep_for, 50000U)}, append_digit, number, 1);
    CUDA(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t ready = instantiated(graph);
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaGraphLaunch(ready, 0));
    CUDA(cudaGraphExecDestroy(ready));
    while (!seen)
        std::this_thread::yield();
    CHECK(seen == 11);
}

template <class Work> float microseconds_of(Work work)
{
    cudaEvent_t start = new_event(), end = new_event();
    cudaGraphExec_t ready = instantiated(captured(work));
    run(ready);
    CUDA(cudaEventRecord(start));
    CUDA(cudaGraphLaunch(ready, 0));
    CUDA(cudaEventRecord(end));
    CUDA(cudaEventSynchronize(end));
    float ms = 0;
    CUDA(cudaEventElapsedTime(&ms, start, end));
    return ms * 1000;
}

__global__ void trigger_and_sleep()
{
    cudaTriggerProgrammaticLaunchCompletion();
    __nanosleep(100000);
    cudaGridDependencySynchronize();
}

static void check_timing()
{
    cudaStream_t other = new_stream();
    cudaEvent_t inner[] = {new_event(), new_event()};
    float one = microseconds_of([](cudaStream_t s) { sleep_for<<<1, 1, 0, s>>>(100000); }), ms = 0;
    float chain = microseconds_of([&](cudaStream_t s) {
        for (cudaEvent_t event : inner) {
            sleep_for<<<1, 1, 0, s>>>(100000);
            CUDA(cudaEventRecordWithFlags(event, s, cudaEventRecordExternal));
        }
    });
    CUDA(cudaEventElapsedTime(&ms, inner[0], inner[1]));
    float branches = microseconds_of([&](cudaStream_t s) {
        follow(other, s);
        sleep_for<<<1, 1, 0, s>>>(100000);
        sleep_for<<<1, 1, 0, other>>>(100000);
        follow(s, other);
    });
    float programmatic = microseconds_of([&](cudaStream_t s) {
        cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
        early.val.programmaticStreamSerializationAllowed = true;
        cudaLaunchConfig_t how = {1, 1, 0, s, &early, 1};
        trigger_and_sleep<<<1, 1, 0, s>>>();
        CUDA(cudaLaunchKernelEx(&how, trigger_and_sleep));
    });
    CHECK(chain > 1.9 * one && branches < 1.1 * one && programmatic < 1.1 * one &&
              fabs(ms * 1000 / one - 1) < 0.1,
          "%g, %g, %g, %g and %g us", one, chain, branches, programmatic, ms * 1000);
}

#define DRIVER(name, ...) CUDA((cudaError_t)name(__VA_ARGS__))

// The structures that only the driver has.
static void check_driver()
{
    int *number = pinned<int>(3), digit = 5;
    CUcontext context;
    DRIVER(cuCtxGetCurrent, &context);
    cudaGraph_t graph = new_graph();
    CUgraphNode nodes[3];
    CUstreamBatchMemOpParams write = {};
    write.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, (CUdeviceptr)number, {4}};
    CUDA_BATCH_MEM_OP_NODE_PARAMS batch = {context, 1, &write};
    DRIVER(cuGraphAddBatchMemOpNode, &nodes[0], graph, nullptr, 0, &batch);
    write = {};
    void *arguments[] = {&number, &digit};
    CUDA_KERNEL_NODE_PARAMS launch = {nullptr, 1, 1, 1, 1, 1, 1, 0, arguments};
    CUDA(cudaGetKernel(&launch.kern, append_digit));
    DRIVER(cuGraphAddKernelNode, &nodes[1], graph, nodes, 1, &launch);
    CUgraphNodeParams copy = {CU_GRAPH_NODE_TYPE_MEMCPY};
    CUDA_MEMCPY3D &rows = copy.memcpy.copyParams;
    copy.memcpy.copyCtx = context;
    rows.srcMemoryType = rows.dstMemoryType = CU_MEMORYTYPE_HOST;
    rows.srcHost = number, rows.dstHost = number + 1;
    rows.WidthInBytes = 4, rows.Height = rows.Depth = 1;
    DRIVER(LATER(cuGraphAddNode, _v2), &nodes[2], graph, nodes + 1, nullptr, 1, &copy);
    CUgraphExec ready;
    DRIVER(cuGraphInstantiate, &ready, graph, 0);
    DRIVER(cuGraphLaunch, ready, nullptr);
    cudaGraphNodeParams moved = {cudaGraphNodeTypeMemcpy};
    CUDA(cudaGraphMemcpyNodeGetParams(nodes[2], &moved.memcpy.copyParams));
    moved.memcpy.copyParams.dstPtr.ptr = number + 2;
    CUDA(cudaGraphExecNodeSetParams(ready, nodes[2], &moved));
    run(ready);
    CHECK(number[1] == 45 && number[2] == 45);
}

int main(int, char **argv)
{
    std::string group = argv[1];
    for (int i = 0; group == "random" && i < atoi(argv[2]) % 1000 * 1000; i++)
        random_bits();
    if (group == "random")
        check_random_graphs();
    else if (group == "capture")
        check_capture();
    else if (group == "editing")
        check_structure(argv[2]), check_updates(), check_driver();
    else if (group == "conditionals")
        check_conditionals();
    else if (group == "loop")
        run_loop(atoi(argv[2]));
    else if (group == "resources")
        check_memory(), check_user_objects();
    else
        check_timing();
    return verdict();
}
