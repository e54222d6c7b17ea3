// What the adapter knows of GPU memory. The driver itself is in cuda/, and is built in only with SIMNIC_GPUS.
//
// A device address is mapped with no rights, so that the processor faults there. The same pages of the memfd lie
// BAR bytes higher for the adapter and for the driver's copies.
#include "simnic.h"
#include <string.h>

enum { ADAPTER_BUS = 0x10, GPU_BUS = 0x50 };
#define BAR (1ull << 38)
#define ON_GPU (1u << 31)  // in a region's access flags

static inline int gpu_count(void) { return atoi(getenv("SIMNIC_GPUS") ?: "0"); }

// Whether SIMNIC_GPU_FAULT lists it. No name is a part of another.
static inline int gpu_fault(const char *name) {
    static const char *faults;
    if (!faults) faults = getenv("SIMNIC_GPU_FAULT") ?: "";
    return *faults && strstr(faults, name);
}

#pragma GCC visibility push(hidden)
// memory.c
struct ibv_mr *register_region(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access, int on_gpu);
// cuda/allocations.c
int is_device_address(uint64_t address);
struct ibv_mr *register_by_peermem(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access);
#pragma GCC visibility pop
