// Streams and copies. A copy on a stream does nothing, not even read its source, until the stream is synchronised.
#include "driver.h"

enum { HOST = 1, DEVICE };
struct side { size_t x, y; int type; char *host; uint64_t device; void *array; size_t pitch; };
struct copy { struct side from, to; size_t width, height; };  // CUDA_MEMCPY2D
struct stream { struct gpu *gpu; struct copy *queued; size_t count, room; };

static uint64_t start_of(const struct side *s) { return (s->type == DEVICE ? s->device : (uintptr_t)s->host) + s->y * s->pitch + s->x; }
static struct allocation *behind(const struct side *s, const struct copy *c) { return allocation_of(start_of(s), (c->height - 1) * s->pitch + c->width); }
static char *seen_at(struct allocation *a, uint64_t address) { return a->visible ? a->visible + (address - a->start) : (char *)(address + BAR); }
static void make_visible(struct allocation *a) { memcpy(a->visible, (void *)(a->start + BAR), a->mapped), a->noticed = 0; }

// Without a flush, the adapter's writes show only some time after a copy has first missed them.
static void catch_up(struct allocation *a, const struct copy *c) {
    for (uint64_t row = 0, at = start_of(&c->from); row < c->height && !a->noticed; row++, at += c->from.pitch)
        if (memcmp(seen_at(a, at), (void *)(at + BAR), c->width)) a->noticed = now();
    if (a->noticed && now() - a->noticed >= gpu_model.late_ns) make_visible(a);
}

static int is_valid(const struct copy *c) {
    for (const struct side *s = &c->from; s <= &c->to; s++)
        if (s->pitch < s->x + c->width || s->pitch > INT32_MAX || (s->type == DEVICE ? !behind(s, c) : s->type != HOST || is_device_address(start_of(s)))) return 0;
    return 1;
}

static int carry_out(const struct copy *c) {
    if (!is_valid(c)) return INVALID_VALUE;
    struct allocation *source = c->from.type == DEVICE ? behind(&c->from, c) : NULL, *target = c->to.type == DEVICE ? behind(&c->to, c) : NULL;
    if (gpu_model.late_ns) pthread_mutex_lock(&allocations_lock);
    if (source && source->visible) catch_up(source, c);
    for (uint64_t row = 0, from = start_of(&c->from), to = start_of(&c->to); row < c->height; row++, from += c->from.pitch, to += c->to.pitch) {
        const char *bytes = source ? seen_at(source, from) : (char *)from;
        memcpy((char *)(target ? to + BAR : to), bytes, c->width);
        if (target && target->visible) memcpy(seen_at(target, to), bytes, c->width);
    }
    if (gpu_model.late_ns) pthread_mutex_unlock(&allocations_lock);
    return SUCCESS;
}

int cuFlushGPUDirectRDMAWrites(int target, int scope) {
    ENTER(1);
    if (gpu_fault("no-flush")) return NOT_SUPPORTED;
    pthread_mutex_lock(&allocations_lock);
    for (struct allocation *a = allocations; a; a = a->next) if (a->visible && a->gpu == current) make_visible(a);
    pthread_mutex_unlock(&allocations_lock);
    return target || (scope != 100 && scope != 200) ? INVALID_VALUE : SUCCESS;
}

int cuStreamCreate(struct stream **stream, unsigned flags) { ENTER(1); return (*stream = calloc(1, sizeof **stream))->gpu = current, SUCCESS; }

int cuMemcpy2DAsync_v2(const struct copy *copy, struct stream *s) {
    ENTER(1);
    if (!s || s->gpu != current) return INVALID_HANDLE;
    if (!copy->width || !copy->height) return SUCCESS;
    if (!is_valid(copy)) return INVALID_VALUE;
    if (s->count == s->room) s->queued = realloc(s->queued, (s->room = 2 * s->room + 8) * sizeof *copy);
    return s->queued[s->count++] = *copy, SUCCESS;
}

int cuStreamSynchronize(struct stream *s) {
    ENTER(1);
    if (!s || s->gpu != current) return INVALID_HANDLE;
    int result = SUCCESS;
    for (size_t i = 0; i < s->count; i++) result = result ?: carry_out(&s->queued[i]);
    return s->count = 0, result;
}

int cuStreamDestroy_v2(struct stream *s) { return cuStreamSynchronize(s) ?: (free(s->queued), free(s), SUCCESS); }

static struct side side_at(uint64_t address, size_t bytes) { return (struct side){ .type = is_device_address(address) ? DEVICE : HOST, .host = (char *)address, .device = address, .pitch = bytes }; }
int cuMemcpy(uint64_t to, uint64_t from, size_t bytes) { return enter(1) ?: carry_out(&(struct copy){ side_at(from, bytes), side_at(to, bytes), bytes, 1 }); }
int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t bytes) { return cuMemcpy(to, from, bytes); }
