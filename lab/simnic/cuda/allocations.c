// Memory on the GPU and pinned on the host, and the two ways to register the GPU's.
#include "driver.h"

enum { GPU_PAGE = 64 << 10, SMALL = 2 << 20, SMALL_ALIGNMENT = 512, GARBAGE = 0xa5 };
struct export { uint64_t address, bytes; };  // what a dma-buf's file holds

pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;
struct allocation *allocations;
static uint64_t arena, next_start;

int is_device_address(uint64_t address) { return arena && address - arena < BAR; }

struct allocation *allocation_of(uint64_t address, uint64_t bytes) {
    pthread_mutex_lock(&allocations_lock);
    struct allocation *a = allocations;
    while (a && !(address >= a->start && address + bytes <= a->start + a->mapped)) a = a->next;
    pthread_mutex_unlock(&allocations_lock);
    return a;
}

static int map_pages(struct allocation *a) {
    if (!arena) {
        void *reserved = mmap(NULL, 2 * BAR + GPU_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (reserved == MAP_FAILED) return 0;
        arena = ((uintptr_t)reserved + GPU_PAGE - 1) & -(uint64_t)GPU_PAGE;
    }
    if (!allocations) next_start = arena;
    if (!is_device_address(next_start + a->mapped) || current->allocated + a->mapped > gpu_model.bytes) return 0;
    a->start = next_start, next_start += a->mapped + GPU_PAGE;
    return mmap((void *)a->start, a->mapped, PROT_NONE, MAP_SHARED | MAP_FIXED, self_fd, PAGES + a->start) != MAP_FAILED
        && mmap((void *)(a->start + BAR), a->mapped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, self_fd, PAGES + a->start) != MAP_FAILED;
}

// New memory is not zero, and a small allocation does not start on a page.
int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
    ENTER(1);
    if (!bytes) return INVALID_VALUE;
    uint64_t offset = bytes < SMALL ? SMALL_ALIGNMENT : 0;
    struct allocation *a = malloc(sizeof *a);
    *a = (struct allocation){ .bytes = bytes, .mapped = (offset + bytes + GPU_PAGE - 1) & -(uint64_t)GPU_PAGE, .gpu = current };
    pthread_mutex_lock(&lock);  // memory.c frees the memfd's pages that it finds unmapped
    pthread_mutex_lock(&allocations_lock);
    int mapped = map_pages(a);
    if (mapped) {
        memset((void *)(a->start + BAR), GARBAGE, a->mapped);
        if (gpu_model.late_ns) a->visible = memset(malloc(a->mapped), GARBAGE, a->mapped);
        *address = a->address = a->start + offset, current->allocated += a->mapped, a->next = allocations, allocations = a;
    }
    pthread_mutex_unlock(&allocations_lock);
    pthread_mutex_unlock(&lock);
    return mapped ? SUCCESS : (free(a), OUT_OF_MEMORY);
}

int cuMemFree_v2(uint64_t address) {
    ENTER(1);
    pthread_mutex_lock(&allocations_lock);
    struct allocation **link = &allocations, *a;
    while ((a = *link) && a->address != address) link = &a->next;
    if (a) {
        *link = a->next, a->gpu->allocated -= a->mapped;
        for (uint64_t at = a->start; at <= a->start + BAR; at += BAR) mmap((void *)at, a->mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
        fallocate(self_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, PAGES + a->start, a->mapped);
    }
    pthread_mutex_unlock(&allocations_lock);
    return a ? (free(a->visible), free(a), SUCCESS) : INVALID_VALUE;
}

int cuMemAllocManaged(uint64_t *address, size_t bytes, unsigned flags) { return enter(1) ?: NOT_SUPPORTED; }
int cuPointerSetAttribute(const void *value, int attribute, uint64_t address) { return enter(1) ?: allocation_of(address, 1) ? SUCCESS : INVALID_VALUE; }

// The page before pinned memory holds its length.
int cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
    ENTER(1);
    size_t *start = mmap(NULL, bytes + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (start == MAP_FAILED) return OUT_OF_MEMORY;
    *start = bytes + 4096, *memory = memset((char *)start + 4096, GARBAGE, bytes);
    return SUCCESS;
}
int cuMemAllocHost_v2(void **memory, size_t bytes) { return cuMemHostAlloc(memory, bytes, 0); }
int cuMemFreeHost(char *memory) { ENTER(1); return munmap(memory - 4096, *(size_t *)(memory - 4096)) ? INVALID_VALUE : SUCCESS; }

int cuMemGetHandleForAddressRange(int *dmabuf, uint64_t address, size_t bytes, int type, unsigned long long flags) {
    ENTER(1);
    if (gpu_fault("closed-module") || gpu_fault("geforce") || (flags && gpu_fault("no-pcie-mapping"))) return NOT_SUPPORTED;
    if (type != 1 || flags > 1 || (address | bytes) % 4096 || !allocation_of(address, bytes)) return INVALID_VALUE;
    struct export export = { address, bytes };
    return (*dmabuf = memfd_create("dmabuf", MFD_CLOEXEC)) >= 0 && write(*dmabuf, &export, sizeof export) == sizeof export ? SUCCESS : OUT_OF_MEMORY;
}

// All that is registered of the GPUs' memory must fit the BAR1 window.
static struct ibv_mr *register_within_bar1(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access, int error) {
    uint64_t mapped = length;
    for (struct region *r = self->regions; r < self->regions + MAX_MR; r++) mapped += r->key && (r->access & ON_GPU) ? r->length : 0;
    return mapped > gpu_model.bar1_bytes ? fail(error) : register_region(pd, addr, length, iova, access, 1);
}

struct ibv_mr *register_by_peermem(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access) {
    if (gpu_fault("no-peermem") || gpu_fault("geforce") || !allocation_of((uintptr_t)addr, length)) return fail(EFAULT);
    return register_within_bar1(pd, addr, length, iova, access, EFAULT);
}

#ifndef RDMA_CORE_28
struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int dmabuf, int access) {
    struct export export;
    if (gpu_fault("old-kernel")) return fail(EPROTONOSUPPORT);
    if (gpu_fault("old-provider")) return fail(EOPNOTSUPP);
    if (pread(dmabuf, &export, sizeof export, 0) != sizeof export) return fail(EBADF);
    if (offset + length > export.bytes) return fail(EINVAL);
    return register_within_bar1(pd, (void *)(export.address + offset), length, iova, access, ENOMEM);
}
#endif
