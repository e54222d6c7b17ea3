// Starting the driver, its GPUs and their contexts.
#include "driver.h"
#include <dlfcn.h>

struct gpu_model gpu_model;
__thread struct gpu *current;
static struct gpu gpus[MAX_GPUS];
static int initialized;
static uint64_t calls;

static uint64_t number(const char *name, uint64_t otherwise) { return getenv(name) ? strtoull(getenv(name), NULL, 10) : otherwise; }
static int version(void) { return gpu_fault("old-driver") ? 11040 : 13000; }
static int exists(int device) { return device >= 0 && device < gpu_count(); }

int enter(int needs_context) {
    if (!LOAD(initialized)) return NOT_INITIALIZED;
    __sync_fetch_and_add(&calls, 1);
    for (uint64_t start = now(); now() - start < gpu_model.call_ns;) continue;
    return needs_context && !(current && LOAD(current->uses)) ? INVALID_CONTEXT : SUCCESS;
}

__attribute__((destructor)) static void report(void) {
    uint64_t left = 0;
    for (struct gpu *gpu = gpus; gpu < gpus + MAX_GPUS; gpu++) left += gpu->allocated;
    if (initialized && getenv("SIMNIC_STATS")) fprintf(stderr, "simnic: driver_calls=%lu gpu_bytes_left=%lu\n", calls, left);
}

int cuInit(unsigned flags) {
    if (gpu_count() > MAX_GPUS) refuse("SIMNIC_GPUS", "1 to 16");
    if (gpu_fault("stub")) return STUB_LIBRARY;
    if (gpu_fault("hidden")) return NO_DEVICE;
    // The GPUs' pages lie in the memfd, which the first adapter to be opened makes.
    struct ibv_device **adapters = ibv_get_device_list(NULL);
    if (*adapters) ibv_close_device(ibv_open_device(*adapters));
    ibv_free_device_list(adapters);
    gpu_model = (struct gpu_model){ number("SIMNIC_GPU_CALL_NS", 0), number("SIMNIC_GPU_LATE_NS", 0),
                                    number("SIMNIC_GPU_MIB", 16384) << 20, number("SIMNIC_GPU_BAR1_MIB", 16384) << 20 };
    STORE(initialized, 1);
    return flags ? INVALID_VALUE : SUCCESS;
}

int cuDriverGetVersion(int *out) { return *out = version(), SUCCESS; }

int cuGetErrorName(int error, const char **name) {
    static const char *names[] = { [SUCCESS] = "CUDA_SUCCESS",
#define NAME(code) [code] = "CUDA_ERROR_" #code
        NAME(INVALID_VALUE), NAME(OUT_OF_MEMORY), NAME(NOT_INITIALIZED), NAME(STUB_LIBRARY), NAME(NO_DEVICE), NAME(INVALID_DEVICE),
        NAME(INVALID_CONTEXT), NAME(INVALID_HANDLE), NAME(NOT_FOUND), NAME(NOT_SUPPORTED) };
    *name = error >= 0 && error <= NOT_SUPPORTED ? names[error] : NULL;
    return *name ? SUCCESS : INVALID_VALUE;
}

// Where a function has a _v2, only that is here: the bare name is an older ABI.
int cuGetProcAddress(const char *symbol, void **function, int wanted_version, uint64_t flags) {
    char versioned[128];
    snprintf(versioned, sizeof versioned, "%s_v2", symbol);
    *function = dlsym(RTLD_DEFAULT, versioned) ?: dlsym(RTLD_DEFAULT, symbol);
    return *function ? SUCCESS : NOT_FOUND;
}

int cuDeviceGetCount(int *count) { ENTER(0); return *count = gpu_count(), SUCCESS; }
int cuDeviceGet(int *device, int ordinal) { ENTER(0); return exists(ordinal) ? (*device = ordinal, SUCCESS) : INVALID_DEVICE; }

int cuDeviceGetName(char *name, int room, int device) {
    ENTER(0);
    return exists(device) ? (snprintf(name, room, "Simulated %s", gpu_fault("geforce") ? "GeForce" : "GPU"), SUCCESS) : INVALID_DEVICE;
}

int cuDeviceGetPCIBusId(char *id, int room, int device) {
    ENTER(0);
    return exists(device) ? (snprintf(id, room, "0000:%02X:00.0", GPU_BUS + device), SUCCESS) : INVALID_DEVICE;
}

int cuDeviceGetByPCIBusId(int *device, const char *id) {
    unsigned domain, bus;
    ENTER(0);
    if (sscanf(id, "%x:%x:", &domain, &bus) != 2) return INVALID_VALUE;
    return !domain && exists(bus - GPU_BUS) ? (*device = bus - GPU_BUS, SUCCESS) : INVALID_DEVICE;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    enum { INTEGRATED = 18, PCI_BUS = 33, PCI_DEVICE, RDMA = 116, FLUSH_OPTIONS, WRITES_ORDERING, DMA_BUF = 124 };
    ENTER(0);
    if (!exists(device)) return INVALID_DEVICE;
    switch (attribute) {
    case INTEGRATED: return *value = gpu_fault("integrated"), SUCCESS;
    case PCI_BUS: return *value = GPU_BUS + device, SUCCESS;
    case PCI_DEVICE: case WRITES_ORDERING: return *value = 0, SUCCESS;
    case RDMA: return *value = !gpu_fault("geforce"), SUCCESS;
    case FLUSH_OPTIONS: return *value = !gpu_fault("no-flush"), SUCCESS;
    case DMA_BUF: return version() < 11070 ? INVALID_VALUE : (*value = !gpu_fault("closed-module") && !gpu_fault("geforce"), SUCCESS);
    }
    return INVALID_VALUE;
}

// A GPU has one context here, whether it is retained or created.
int cuDevicePrimaryCtxRetain(struct gpu **context, int device) {
    ENTER(0);
    if (!exists(device)) return INVALID_DEVICE;
    __sync_fetch_and_add(&gpus[device].uses, 1);
    return *context = &gpus[device], SUCCESS;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    ENTER(0);
    if (!exists(device)) return INVALID_DEVICE;
    if (!gpus[device].uses) return INVALID_CONTEXT;
    int uses = __sync_sub_and_fetch(&gpus[device].uses, 1);
    TRACE("gpu=%d context_uses=%d gpu_bytes=%lu", device, uses, gpus[device].allocated);
    return SUCCESS;
}

int cuCtxCreate_v2(struct gpu **context, unsigned flags, int device) { return cuDevicePrimaryCtxRetain(context, device) ?: (current = *context, SUCCESS); }
int cuCtxDestroy_v2(struct gpu *context) { return cuDevicePrimaryCtxRelease_v2(context - gpus); }
int cuCtxSetCurrent(struct gpu *context) { ENTER(0); return context && !LOAD(context->uses) ? INVALID_CONTEXT : (current = context, SUCCESS); }
int cuCtxSynchronize(void) { return enter(1); }
