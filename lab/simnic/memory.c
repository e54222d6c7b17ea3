// Protection domains and memory regions.
#include "gpu.h"

static struct ibv_pd *new_pd(struct ibv_context *c, uint32_t number, struct td *td) {
    struct pd *pd = malloc(sizeof *pd);
    *pd = (struct pd){ .verbs.context = c, .number = number, .td = td };
    if (td) __sync_fetch_and_add(&td->users, 1);
    return &pd->verbs;
}
struct ibv_pd *ibv_alloc_pd(struct ibv_context *c) { static uint32_t count; return new_pd(c, __sync_add_and_fetch(&count, 1), NULL); }
struct ibv_pd *alloc_parent_domain(struct ibv_context *c, struct ibv_parent_domain_init_attr *a) {
    return a->pd && !a->comp_mask ? new_pd(c, ((struct pd *)a->pd)->number, (struct td *)a->td) : fail(EINVAL);
}
int ibv_dealloc_pd(struct ibv_pd *verbs) {
    struct pd *pd = (struct pd *)verbs;
    if (model.strict && pd->users) return EBUSY;
    if (pd->td) __sync_fetch_and_sub(&pd->td->users, 1);
    return free(pd), 0;
}

struct ibv_td *alloc_td(struct ibv_context *c, struct ibv_td_init_attr *a) {
    static int count;
    if (a->comp_mask) return fail(EINVAL);
    struct td *td = malloc(sizeof *td);
    *td = (struct td){ .verbs.context = c, .number = __sync_add_and_fetch(&count, 1) };
    return &td->verbs;
}
int dealloc_td(struct ibv_td *td) { return ((struct td *)td)->users ? EBUSY : (free(td), 0); }

// Moves the pages that no other region holds yet into the memfd, keeping their content.
static int share_pages(uint64_t page, uint64_t end) {
    while (page < end) {
        uint64_t stop = end, held_until = 0;
        for (struct region *r = self->regions; r < self->regions + MAX_MR; r++) {
            uint64_t from = r->addr & ~4095ull, to = (r->addr + r->length + 4095) & ~4095ull;
            if (r->key && from <= page && page < to) held_until = to;
            else if (r->key && from > page && from < stop) stop = from;
        }
        if (held_until) { page = held_until; continue; }
        if (stop - page > 1 << 30) stop = page + (1 << 30);
        if (pwrite(self_fd, (void *)page, stop - page, PAGES + page) != (ssize_t)(stop - page)
            || mmap((void *)page, stop - page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, self_fd, PAGES + page) == MAP_FAILED) return -1;
        page = stop;
    }
    return 0;
}

// Frees the file's pages that the program has unmapped since it registered them.
static void free_unmapped_pages(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return;
    uint64_t from, to, offset, kept = 0;
    for (char line[512]; fgets(line, sizeof line, maps);) {
        if (!strstr(line, "/memfd:simnic") || sscanf(line, "%lx-%lx %*s %lx", &from, &to, &offset) != 3 || offset != PAGES + from) continue;
        if (from > kept) fallocate(self_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, PAGES + kept, from - kept);
        kept = to;
    }
    if (!ferror(maps)) fallocate(self_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, PAGES + kept, 1ull << 47);
    fclose(maps);
}

// A GPU's pages are in the memfd from the start.
struct ibv_mr *register_region(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access, int on_gpu) {
    static uint32_t generation;
    static uint64_t recent_bytes;
    if (iova != (uintptr_t)addr || ((access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)) && !(access & IBV_ACCESS_LOCAL_WRITE))) return fail(EINVAL);
    if (access & ~IBV_ACCESS_OPTIONAL_RANGE & ~profile->access) return fail(EOPNOTSUPP);
    TRACE("reg_mr bytes=%zu access=%#x on_demand=%d", length, access, !!(access & IBV_ACCESS_ON_DEMAND));
    pthread_mutex_lock(&lock);
    if (recent_bytes > 64 << 20) free_unmapped_pages(), recent_bytes = 0;
    recent_bytes += length + 4096;
    uint32_t slot = 0, key = 0;
    while (slot < MAX_MR && self->regions[slot].key) slot++;
    if (slot < MAX_MR && (on_gpu || !share_pages(iova & ~4095ull, (iova + length + 4095) & ~4095ull))) {
        // Under ACS the registration succeeds, and every access to the region fails.
        uint64_t reachable = on_gpu && gpu_fault("acs") ? 0 : length;
        self->regions[slot] = (struct region){ iova, reachable, 0, access | (on_gpu ? ON_GPU : 0), ((struct pd *)pd)->number };
        generation = generation % (UINT32_MAX / MAX_MR) + 1;
        STORE(self->regions[slot].key, key = generation * MAX_MR + slot);
    }
    pthread_mutex_unlock(&lock);
    if (!key) return fail(ENOMEM);
    struct ibv_mr *mr = malloc(sizeof *mr);
    *mr = (struct ibv_mr){ .context = pd->context, .pd = pd, .addr = addr, .length = length, .lkey = key, .rkey = key };
    return mr;
}
struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access) {
#ifdef GPUS
    if (is_device_address((uintptr_t)addr)) return register_by_peermem(pd, addr, length, iova, access);
#endif
    return register_region(pd, addr, length, iova, access, 0);
}
struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access) { return ibv_reg_mr_iova2(pd, addr, length, (uintptr_t)addr, access); }

int ibv_dereg_mr(struct ibv_mr *mr) {
    pthread_mutex_lock(&lock);
    STORE(self->regions[mr->lkey % MAX_MR].key, 0);
    pthread_mutex_unlock(&lock);
    return free(mr), 0;
}
