// A stand-in for libcuda.so.1, strict where the real one is. See ../../README.md. Its numbers are those of cuda.h.
#include "../gpu.h"

enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, NOT_INITIALIZED, STUB_LIBRARY = 34, NO_DEVICE = 100, INVALID_DEVICE,
       INVALID_CONTEXT = 201, INVALID_HANDLE = 400, NOT_FOUND = 500, NOT_SUPPORTED = 801 };
enum { MAX_GPUS = 16 };

struct gpu { int uses; uint64_t allocated; };
struct allocation {
    uint64_t address, bytes, start, mapped;
    struct gpu *gpu;
    char *visible;     // with SIMNIC_GPU_LATE_NS: what the GPU has seen of the adapter's writes
    uint64_t noticed;  // when a copy first found more than that
    struct allocation *next;
};
struct gpu_model { uint64_t call_ns, late_ns, bytes, bar1_bytes; };

#pragma GCC visibility push(hidden)
extern struct gpu_model gpu_model;
extern __thread struct gpu *current;
extern pthread_mutex_t allocations_lock;
extern struct allocation *allocations;
int enter(int needs_context);  // counts and delays a call, and returns why it cannot be made
struct allocation *allocation_of(uint64_t address, uint64_t bytes);
#pragma GCC visibility pop

#define ENTER(needs_context) do { int refusal = enter(needs_context); if (refusal) return refusal; } while (0)
