// Asynchronous events. A context's async_fd counts those in its list.
#include "simnic.h"
#include <poll.h>
#include <sys/eventfd.h>

static pthread_mutex_t events = PTHREAD_MUTEX_INITIALIZER;

void raise_event(struct ibv_context *c, struct ibv_async_event verbs) {
    pthread_mutex_lock(&events);
    struct event **end = &context_of(c)->events;
    while (*end) end = &(*end)->next;
    *end = malloc(sizeof **end), **end = (struct event){ verbs };
    eventfd_write(c->async_fd, 1);
    pthread_mutex_unlock(&events);
}

// Forgets the unread events of a queue that is destroyed, as the kernel does, or with null all.
void drop_events(struct ibv_context *c, void *element) {
    pthread_mutex_lock(&events);
    eventfd_t one;
    for (struct event **link = &context_of(c)->events, *e; (e = *link);)
        if (element && (void *)e->verbs.element.qp != element) link = &e->next;
        else *link = e->next, free(e), eventfd_read(c->async_fd, &one);
    pthread_mutex_unlock(&events);
}

int ibv_get_async_event(struct ibv_context *c, struct ibv_async_event *out) {
    struct pollfd wanted = { c->async_fd, POLLIN };
    for (int waits = !(fcntl(c->async_fd, F_GETFL) & O_NONBLOCK);;) {
        pthread_mutex_lock(&events);
        struct event *e = context_of(c)->events;
        eventfd_t one;
        if (e) *out = e->verbs, context_of(c)->events = e->next, eventfd_read(c->async_fd, &one);
        pthread_mutex_unlock(&events);
        if (e) return free(e), 0;
        if (!waits) return errno = EAGAIN, -1;
        if (poll(&wanted, 1, -1) < 0) return -1;
    }
}

void ibv_ack_async_event(struct ibv_async_event *event) {}
